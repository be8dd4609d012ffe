"""JAX on a small dense network: a compiled step, a whole run in one `scan`, and with its compiling counted."""

import os
import time
from functools import partial

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)


def loss(layers, inputs, targets):
    for weights, bias in layers[:-1]:
        inputs = jnp.tanh(inputs @ weights + bias)
    a = inputs @ layers[-1][0] + layers[-1][1]
    return jnp.mean(jnp.logaddexp(0, a) - targets * a)


@partial(jax.jit, static_argnames="rate", donate_argnames="layers")
def step(layers, inputs, targets, rate):
    return jax.tree.map(lambda w, g: w - rate * g, layers, jax.grad(loss)(layers, inputs, targets))


@partial(jax.jit, static_argnames="rate")
def scan(layers, inputs, targets, rate):
    return jax.lax.scan(lambda each, batch: (step(each, *batch, rate), None), layers, (inputs, targets))[0]


def steps(layers, inputs, targets, rate):
    for batch in zip(inputs, targets, strict=True):
        layers = step(layers, *batch, rate)
    return layers


def _timed(document, epochs, train):
    table, settings, random = document.data.table, document.training, np.random.default_rng(0)
    inputs, targets = document.data.split[0][1], table.labels()[:, None].astype(float)
    pairs = zip(document.connections, document.layers[1:], strict=True)
    layers = [(jnp.array(each.weights["value"]), jnp.array(layer.bias["value"])) for each, layer in pairs]
    started = time.perf_counter()
    order = np.array([(random.permutation if settings.shuffle else np.arange)(len(inputs)) for _ in range(epochs)])
    order = order.reshape(-1, settings.batch)
    layers = jax.block_until_ready(train(layers, inputs[order], targets[order], settings.learning_rate))
    return time.perf_counter() - started, float(loss(layers, inputs, targets))


def by_step(document, epochs):
    _timed(document, 1, steps)
    return _timed(document, epochs, steps)


def by_scan(document, epochs):
    _timed(document, epochs, scan)
    return _timed(document, epochs, scan)


def after_an_edit(document, epochs):
    """By whichever of the two ways is quicker."""

    def afresh(train):
        jax.clear_caches()
        return _timed(document, epochs, train)

    return min(afresh(steps), afresh(scan))
