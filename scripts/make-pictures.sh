#!/bin/sh
# Remakes the pictures in docs/pictures.
set -eu
picture() {
    name=$1
    shift
    .venv/bin/nnsim render "$@" --size 1280x720 -o "docs/pictures/$name.png"
}
picture training circle --epochs 150
picture perceptron perceptron --steps 20
picture backpropagation backpropagation --steps 9
picture surface gradient-descent --steps 400
picture spikes spiking-neuron --steps 122
picture lenet5 lenet5

