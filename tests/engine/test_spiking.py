import math

import numpy as np
import pytest
from builders import document, keys, layered, wires

import nnsim
from nnsim import NnsimError
from nnsim.engine.scores import finish
from nnsim.engine.simulation import Simulation, firing_rates
from nnsim.model.cells import Cell
from nnsim.model.edits import cells, neurons
from nnsim.model.edits.wires import connect
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.selection import Selection
from nnsim.ops.spiking import CELL_TYPES


def circuit(*settings, weights=None):
    links = [{"from": "n", "to": "n", "delay": 1, "weights": weights}] if weights else []
    return document(layers=[{"id": "n", "shape": [len(settings)], "cell": list(settings)}], connections=links)


def run(doc, ms):
    simulation = Simulation(doc)
    simulation.run(4 * ms)
    return simulation.document()


def spikes(doc, ms, key=0):
    found = run(doc, ms).progress.clock.spikes
    return found[found[:, 1] == key, 0]


def test_the_leaky_neurons_period_is_ten_ln_five():
    times = spikes(circuit({"current": 1}), 190)
    assert np.diff([0, *times]) == pytest.approx([10 * math.log(5)] * 11, abs=1e-9)


def test_regular_spiking_has_its_five_spikes():
    times = spikes(circuit({"model": "izhikevich", "current": 14, "start": 15}), 150)
    assert times == pytest.approx([18, 24, 54, 88, 121], abs=0.51)


def test_the_cell_types_fire_as_they_are_named():
    def gaps(name):
        settings = dict(zip("abcd", CELL_TYPES[name], strict=True))
        return np.diff(spikes(circuit({"model": "izhikevich", "current": 10, **settings}), 190))

    assert gaps("Fast spiking").mean() < gaps("Regular spiking").mean() / 3
    assert gaps("Chattering")[2:].max() > 8 * gaps("Chattering")[2:].min()
    assert gaps("Intrinsically bursting")[0] < gaps("Intrinsically bursting")[-1] / 5


def test_the_firing_rate_is_the_leaky_neurons_formula():
    currents, rates = finish(firing_rates(Cell()))
    expected = [1000 / (10 * math.log(each / (each - 0.8))) if each > 0.8 + 1e-9 else 0 for each in currents]
    assert rates == pytest.approx(expected, rel=1e-6)


def test_a_spike_excites_or_inhibits_one_step_later():
    def follower(weight):
        return spikes(circuit({"current": 1}, {"current": 0.85}, weights=[[None, weight], [None, None]]), 60, key=1)

    assert follower(0.5)[0] == math.ceil(10 * math.log(5) * 4) / 4
    assert (len(follower(0)), len(follower(-0.5))) == (2, 0)


def test_a_loop_keeps_one_pulse_going():
    kick = {"current": 20, "injection": "pulsed", "period": 1000, "width": 0.5}
    assert len(spikes(circuit(kick, {}, weights=[[None, 1], [None, None]]), 50)) == 1
    assert spikes(circuit(kick, {}, weights=[[None, 1], [1, None]]), 50)[-1] > 49


def test_a_pulsed_current_fires_only_while_it_is_on():
    times = spikes(circuit({"current": 3, "injection": "pulsed", "start": 10, "period": 50, "width": 20}), 160)
    assert len(times) == 18
    assert ((times - 10) % 50 <= 20).all()


def test_a_noisy_run_resumes_exactly_after_saving():
    doc = circuit({"current": 0.8, "injection": "noisy", "noise": 1}, {}, weights=[[None, 0.5], [-0.3, None]])
    assert encode(run(decode(encode(run(doc, 77))), 73)) == encode(run(doc, 150))
    assert np.diff(spikes(doc, 190)).std() > 1


def test_they_wire_only_to_each_other_in_loops_too_and_are_not_trained():
    trained = nnsim.train(layered([2, 1]), updates=3).document
    doc = cells.add_cell(cells.add_cell(trained, "lif", (0, 300)), "izhikevich", (200, 300))
    both = keys(doc, "n₁", "n₂")
    doc = run(connect(doc, both, both), 5)
    assert (wires(doc)["n₂", "n₁"], wires(doc)["n₂", "n₂"]) == (0.5, 20)
    with pytest.raises(NnsimError, match="only to each other"):
        connect(doc, keys(doc, "x₁"), both)
    with pytest.raises(NnsimError, match="run in time"):
        nnsim.train(doc)
    assert nnsim.train(neurons.delete(doc, Selection(frozenset(both))), updates=1).updates == 4


def test_cells_run_beside_a_convolution_that_cannot():
    cells = [{"id": "n", "shape": [1], "cell": {"model": "lif", "current": 2}}]
    pool = [{"id": "x", "shape": [2], "role": "input"}, {"id": "c", "shape": [1, 1, 1]}]
    wire = {"from": "x", "to": "c", "kind": "convolution", "size": 3}
    alone, beside = Simulation(document(layers=cells)), Simulation(document(layers=cells + pool, connections=[wire]))
    for simulation in (alone, beside):
        simulation.run(200)
    assert alone.document().progress.clock.spikes.tolist() == beside.document().progress.clock.spikes.tolist() != []
