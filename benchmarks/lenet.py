"""LeNet-5's accuracy over six seeds, and its speed beside the same network in PyTorch, each on one thread."""

import statistics
import time

import nnsim
from nnsim.model.edits.weights import reseed, set_training

EPOCHS = 5


def nnsim_epoch(document):
    """It includes scoring every picture after each epoch, which PyTorch is spared."""
    return nnsim.train(set_training(document, shift=0), epochs=EPOCHS).seconds / EPOCHS


def torch_epoch(table):
    import torch
    from torch import nn

    torch.set_num_threads(1)
    pictures = torch.tensor(table.inputs[~table.test] / 255, dtype=torch.float32).reshape(-1, *table.image)
    labels = torch.tensor(table.labels()[~table.test])
    network = nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.ReLU(), nn.AvgPool2d(2)),
        *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.AvgPool2d(2), nn.Flatten()),
        *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    started = time.perf_counter()
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(pictures[batch]), labels[batch]).backward()
            optimiser.step()
    return (time.perf_counter() - started) / EPOCHS


def main():
    starts = [reseed(nnsim.load("lenet5"), seed) for seed in range(6)]
    for seed, start in enumerate(starts):
        result = nnsim.train(start)
        print(f"Seed {seed}: {result.test_accuracy:.1%} of the test digits, in {result.seconds:.1f} s")
    ours, theirs = zip(*((nnsim_epoch(start), torch_epoch(start.data.table)) for start in starts[:3]), strict=True)
    print(f"Seconds an epoch: nnsim {statistics.median(ours):.3f}, PyTorch {statistics.median(theirs):.3f}")


if __name__ == "__main__":
    main()
