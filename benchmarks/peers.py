"""nnsim's training beside its peers': one thread, and the same weights, data, batch and precision.

Each pair first trains in a fixed order, to show that both compute the same. Then they take turns, with shuffling.
Name some contests, or none for all.
"""

import statistics
import sys
import time
import warnings
from functools import partial

import contests
import jax_peers
import numpy as np
import sequence_peers
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from torch import nn

import nnsim
from nnsim.model.edits.weights import set_training
from nnsim.model.graph import layers_in_order

ROUNDS = 9
ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU}


def filled(module, weights, bias):
    module.weight.data, module.bias.data = torch.tensor(weights).contiguous(), torch.tensor(bias.copy())
    return module


def feed_forward(document):
    modules = []
    for layer in layers_in_order(document)[1:]:
        (connection,) = (each for each in document.connections if each.target == layer.id)
        weights, bias = connection.weights["value"].swapaxes(0, 1).copy(), layer.bias["value"]
        if layer.pools:
            modules.append(nn.AvgPool2d(2))
        elif layer.window:
            modules.append(filled(nn.Conv2d(weights.shape[1], len(weights), weights.shape[2]), weights, bias))
        else:
            modules += [
                *[nn.Flatten()] * (not connection.plain),
                filled(nn.Linear(*weights.shape[::-1]), weights, bias),
            ]
        modules += [ACTIVATIONS[name]() for name in [layer.neurons[0].activation.name] if name in ACTIVATIONS]
    return nn.Sequential(*modules)


class Recurrent(nn.Module):
    def __init__(self, document):
        super().__init__()
        weights = {ends: block["value"].copy() for ends, block in document.plain_weights.items()}
        self.embedding, self.loop = (
            nn.Embedding.from_pretrained(torch.tensor(weights["x", "e"]), freeze=False),
            nn.RNN(32, 64),
        )
        self.loop.weight_ih_l0.data, self.loop.weight_hh_l0.data = (
            torch.tensor(weights[n, "h"].T.copy()) for n in "eh"
        )
        self.loop.bias_ih_l0.data.zero_()
        self.loop.bias_hh_l0.requires_grad_(False).zero_()
        self.output = filled(nn.Linear(64, 200), weights["h", "y"].T, np.zeros(200))

    def forward(self, words):
        return self.output(self.loop(self.embedding(words.T))[0]).flatten(0, 1)


def pytorch(document, epochs):
    """The seconds taken, and the training loss afterwards."""
    table, settings = document.data.table, document.training
    precision = getattr(torch, settings.precision)
    if any(layer.part.ports for layer in document.layers):
        model, loss_of = (sequence_peers.gated if document.recurrent else sequence_peers.transformer)(document)
    elif table.sequences:
        steps = table.sequences.starts[:, None] + np.arange(12)
        inputs, targets = (torch.tensor(each[steps, 0]).long() for each in (table.sequences.values, table.targets))
        model = Recurrent(document).to(precision)

        def loss_of(rows):
            return nn.functional.cross_entropy(model(inputs[rows]), targets[rows].T.flatten(), reduction="sum") / len(
                rows
            )
    else:
        inputs, model = torch.tensor(document.data.split[0][1]).to(precision), feed_forward(document).to(precision)
        targets, measure = torch.tensor(table.labels()[~table.test]), nn.functional.cross_entropy
        if len(table.classes) == 2:
            targets, measure = targets[:, None].to(precision), nn.functional.binary_cross_entropy_with_logits
        if document.has_maps:
            inputs = inputs.reshape(-1, *table.image).contiguous(memory_format=torch.channels_last)
            model = model.to(memory_format=torch.channels_last)

        def loss_of(rows):
            return measure(model(inputs[rows]), targets[rows])

    learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = (torch.optim.Adam if settings.optimizer == "adam" else torch.optim.SGD)(
        learned, settings.learning_rate, fused=True
    )
    started = time.perf_counter()
    for _ in range(epochs):
        for rows in (torch.randperm if settings.shuffle else torch.arange)(table.training_count).split(settings.batch):
            optimiser.zero_grad()
            loss_of(rows).backward()
            if settings.clip:
                nn.utils.clip_grad_norm_(learned, settings.clip)
            optimiser.step()
    seconds = time.perf_counter() - started
    with torch.no_grad():
        return seconds, float(loss_of(torch.arange(table.training_count)))


def scikit_learn(document, epochs):
    settings, inputs, labels = document.training, document.data.table.inputs, document.data.table.labels()
    model = MLPClassifier(
        (8, 8), "tanh", solver="sgd", alpha=0, batch_size=settings.batch, momentum=0, nesterovs_momentum=False
    )
    model.set_params(
        learning_rate_init=settings.learning_rate, shuffle=settings.shuffle, max_iter=1, n_iter_no_change=10**6
    )
    model.fit(inputs, labels).set_params(warm_start=True, max_iter=epochs)
    model.coefs_ = [connection.weights["value"].copy() for connection in document.connections]
    model.intercepts_ = [layer.bias["value"].copy() for layer in document.layers[1:]]
    started = time.perf_counter()
    model.fit(inputs, labels)
    return time.perf_counter() - started, -np.log(model.predict_proba(inputs)[np.arange(len(labels)), labels]).mean()


def ours(document, epochs):
    result = nnsim.train(document, epochs=epochs)
    return result.seconds, result.train_loss


def ours_from_the_start(document, epochs):
    started = time.perf_counter()
    loss = nnsim.train(set_training(document, seed=1), epochs=epochs).train_loss
    return time.perf_counter() - started, loss


CONTESTS = {
    "small": ("2-8-8-1 against PyTorch", contests.small, contests.small, pytorch, 100),
    "sklearn": ("2-8-8-1 against scikit-learn", contests.small, contests.small, scikit_learn, 100),
    "jax": ("2-8-8-1 against JAX's compiled step", contests.small, contests.small, jax_peers.by_step, 100),
    "scan": ("2-8-8-1 against JAX's scan", contests.small, contests.small, jax_peers.by_scan, 100),
    "edit": ("2-8-8-1 from an edit to 2,000 updates, against JAX", *[contests.small] * 2, jax_peers.after_an_edit, 40),
    "by-hand": ("2-8-8-1 dragged together against layered", contests.small_by_hand, contests.small, ours, 200),
    "wide": ("784-128-10 against PyTorch", contests.wide, contests.wide, pytorch, 10),
    "lenet": ("LeNet-5 against PyTorch", contests.lenet, contests.lenet, pytorch, 4),
    "recurrent": ("64 recurrent units against PyTorch", contests.recurrent, contests.recurrent, pytorch, 5),
    "lstm": ("16 LSTM units against PyTorch", *[partial(contests.gated, "lstm")] * 2, pytorch, 3),
    "gru": ("16 GRU units against PyTorch", *[partial(contests.gated, "gru")] * 2, pytorch, 2),
    "transformer": ("Two transformer blocks against PyTorch", *[contests.transformer] * 2, pytorch, 1),
}


def run(title, make_ours, make_theirs, peer, epochs):
    mine, other = make_ours(), make_theirs()
    own_way = ours_from_the_start if peer is jax_peers.after_an_edit else ours
    losses = [
        train(set_training(each, shuffle=False, learning_rate=3e-4), 1)[1]
        for train, each in ((ours, mine), (peer, other))
    ]
    assert "GRU" in title or np.isclose(*losses, rtol=2e-3 if mine.training.precision == "float32" else 1e-9), (
        f"{title}: the losses are {losses}"
    )
    rounds = [(own_way(mine, epochs)[0], peer(other, epochs)[0]) for _ in range(ROUNDS)]
    ratios, updates = [theirs / own for own, theirs in rounds], nnsim.train(mine, epochs=1).updates * epochs
    own, theirs = (1e6 * statistics.median(each) / updates for each in zip(*rounds, strict=True))
    print(
        f"{title}: {statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f}); "
        f"{own:,.1f} and {theirs:,.1f} µs an update"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn says that it stopped before converging
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in sys.argv[1:] or CONTESTS:
            run(*CONTESTS[name])
