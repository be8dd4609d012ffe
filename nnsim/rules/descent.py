"""Gradient descent."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nnsim.maths import Calls
from nnsim.ops.optimisers import OPTIMISERS, Memory
from nnsim.rules.rule import LONGEST_STEP, Batch, Learner, Rule, TorchLoop, averaging, freezing

if TYPE_CHECKING:
    from nnsim.rules.training import Training


class Descent(Rule):
    """Follows the gradient of the batch's loss plus the penalties l1·Σ|w| + ½·l2·Σw², at most `clip` long."""

    label, title = "Gradient descent", "gradient descent"
    backpropagates = True
    plots = "loss", "accuracy"

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        parameters, settings, self._gradient = learner.parameters, learner.settings, learner.gradient
        self._step = OPTIMISERS[settings.optimizer].step
        self._plain = settings.optimizer == "sgd" and not settings.momentum  # Δw = −ηg, with nothing to remember
        moments = () if self._plain else learner.memory.moments or [np.zeros_like(parameters)] * self.moments(settings)
        self._moments = tuple(moment.astype(parameters.dtype) for moment in moments)
        self._steps, self._fall = learner.memory.steps, np.empty_like(parameters)
        self._move = partial(np.subtract, parameters, self._fall, parameters)
        self._decays = (settings.decay * learner.learned).astype(parameters.dtype) if settings.decay else None
        self._adjustments = self._penalties() + freezing(learner)

    def _penalties(self) -> Calls:
        gradient, term = self._gradient, self._fall
        calls: Calls = []
        for strength, function in ((self.settings.l1, np.sign), (self.settings.l2, np.positive)):
            if strength:
                strengths = (strength * self.learner.is_weight).astype(gradient.dtype)
                calls += [partial(function, self.learner.parameters, term), partial(np.multiply, term, strengths, term)]
                calls.append(partial(np.add, gradient, term, gradient))
        return calls

    @property
    def memory(self) -> Memory:
        return Memory(self._steps, tuple(moment.copy() for moment in self._moments)) if self._moments else Memory()

    @classmethod
    def moments(cls, settings: Training) -> int:
        return OPTIMISERS[settings.optimizer].moments

    def begin(self, epoch: int) -> None:
        rate = self.settings.rate_in(epoch)
        self._rate = np.array(min(rate, LONGEST_STEP[self.settings.precision]), self._gradient.dtype)
        self._scale = partial(np.multiply, self._gradient, self._rate, self._fall)
        self._longest = LONGEST_STEP[self.settings.precision] / (1 + rate) - 1

    def calls(self, batch: Batch) -> Calls:
        return batch.backpropagate(self.settings.measured_loss)

    def finishing(self, examples: int) -> Calls:
        return averaging(self.learner, examples) + self._adjustments

    def move(self) -> bool:
        gradient = self._gradient
        length = math.sqrt(gradient.dot(gradient))
        if self.settings.clip:
            length = self._clip(length, self.settings.clip)
        if self._decays is not None:  # too high a rate makes the decay itself grow the weights without end
            length += self.settings.decay * float(np.abs(self.learner.parameters).max(initial=0))
        if not length < self._longest:
            return False
        if self._plain:
            self._scale()
        else:
            self._steps += 1
            self._step(gradient, self._fall, self._moments, self._steps, self._rate, self.settings.momentum)
            if self._decays is not None:
                self._fall += self._rate * self._decays * self.learner.parameters
        self._move()
        return True

    def _clip(self, length: float, most: float) -> float:
        if length == math.inf:  # an exploding gradient's square overflows 32 bits, just when its length is needed
            length = math.sqrt(np.einsum("i,i", self._gradient, self._gradient, dtype=float))
        self.unclipped = length if most < length < math.inf else None
        if not self.unclipped:
            return length
        self._gradient *= most / length
        return most

    @classmethod
    def torch(cls, settings: Training, rate: str, masking: list[str]) -> TorchLoop:
        update = ["loss = summed_loss(a, t)", "total += loss.item()"]
        update += ["loss = loss / len(batch)"] if settings.reduction == "mean" else []
        penalties = {"w.abs().sum()": settings.l1, "(w**2).sum() / 2": settings.l2}
        if terms := [f"{strength} * {term}" for term, strength in penalties.items() if strength]:
            update += [
                'weights = [w for name, w in model.named_parameters() if name.endswith("weight")]',
                f"loss = loss + sum({' + '.join(terms)} for w in weights)",
            ]
        update += ["optimiser.zero_grad()", "loss.backward()", *masking]
        if settings.clip:
            update.append(f"nn.utils.clip_grad_norm_(model.parameters(), {settings.clip})")
        if settings.optimizer == "sgd" and settings.momentum:
            update += [
                "# The momentum carries on the last change, so the rate goes into the gradient.",
                "for parameter in model.parameters():",
                "    if parameter.grad is not None:",
                f"        parameter.grad *= {rate}",
            ]
            rate = "1"
        if settings.decay and masking:
            update += [
                "# What is frozen does not decay, so the decay is not left to the optimiser.",
                "for name, parameter in model.named_parameters():",
                f"    parameter.data *= 1 - {rate} * {settings.decay} * tensor(LEARNED.get(name, 1))",
            ]
        return TorchLoop(
            "Goes on with gradient descent.",
            [*update, "optimiser.step()"],
            ": loss {total / len(inputs):.6g}",
            (f'optimiser.param_groups[0]["lr"] = {rate}',),
        )
