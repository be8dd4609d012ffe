"""Normalisation: taking off a mean, dividing by a spread, and a learned scale."""

from dataclasses import replace
from functools import partial

import numpy as np

from nnsim.maths import Array, Call, Calls, constant, product
from nnsim.maths.equations import Addends, Equation, Number, Terms, equation, fill, folded
from nnsim.ops.contexts import Arrays, Block, Row, Script
from nnsim.ops.onnx_graph import OnnxGraph
from nnsim.ops.value import Value

EPSILON, MOMENTUM = 1e-5, 0.1


class Standardise(Value):
    """n = (s − μ) / σ, where σ = √(variance + ε), and both are taken over each number's peers.

    Going back, δs = (δn − mean(δn) − n mean(δn n)) / σ.
    """

    def _peers(self, row: Row, unit: int) -> tuple[Array, Array, Array] | None:
        """Their s, n and δn."""
        raise NotImplementedError

    def _moments(self, row: Row, unit: int) -> tuple[Number, Number]:
        peers = self._peers(row, unit)
        assert peers
        return Number(float(peers[0].mean())), Number(float(peers[0].var()))

    def groundwork(self, row: Row, unit: int) -> list[Equation]:
        mean, variance = self._moments(row, unit)
        if (peers := self._peers(row, unit)) is None:
            return [equation("μ, the running mean", [], mean), equation("σ², the running variance", [], variance)]
        s = peers[0]
        squares = folded(
            (s - mean.value) ** 2, lambda place: fill("({s} − {mean})²", s=Number(float(s[place]), "signal"), mean=mean)
        )
        return [
            equation("μ = mean of s", _mean(s, folded(s, lambda place: [Number(float(s[place]), "signal")])), mean),
            equation("σ² = mean of (s − μ)²", _mean(s, squares), variance),
        ]

    def _spread(self, row: Row, unit: int) -> Terms:
        return fill("√({variance} + {epsilon})", variance=self._moments(row, unit)[1], epsilon=Number(EPSILON, "given"))

    def terms(self, row: Row, unit: int) -> Addends:
        parts = {"s": self.source.number(row, unit), "mean": self._moments(row, unit)[0]}
        terms = fill("({s} − {mean}) / {spread}", spread=self._spread(row, unit), **parts)
        return Addends.one("(s − μ) / √(σ² + ε)", float(row.values(self)[unit]), terms)

    def groundwork_back(self, row: Row, source: Value, unit: int) -> list[Equation]:
        peers = self._peers(row, unit)
        assert peers
        _, n, errors = peers

        def error(place: int) -> Terms:
            return [Number(float(errors[place]), "error")]

        products = folded(errors * n, lambda place: [*error(place), " × ", Number(float(n[place]), "signal")])
        return [
            equation("A = mean of δn", _mean(n, folded(errors, error)), Number(float(errors.mean()))),
            equation("B = mean of δn n", _mean(n, products), Number(float((errors * n).mean()))),
        ]

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        peers = self._peers(row, unit)
        assert peers
        means = {"A": Number(float(peers[2].mean())), "B": Number(float((peers[2] * peers[1]).mean()))}
        own = {"error": Number(float(row.errors(self)[unit]), "error"), "n": self.number(row, unit)}
        terms = fill("({error} − {A} − {n} × {B}) / {spread}", spread=self._spread(row, unit), **own, **means)
        return Addends.one("(δn − A − n B) / √(σ² + ε)", float(row.errors(source)[unit]), terms)

    def forward(self, at: Arrays) -> Calls:
        s, n, squares = (self._laid(each) for each in (at[self.source], at[self], at.spare(self)))
        mean, variance, spread = at.state[self] = [self._one_for_each_group(n) for _ in range(3)]
        return [
            self._mean(s, mean),
            partial(np.subtract, s, mean, n),
            partial(np.square, n, squares),
            self._mean(squares, variance),
            partial(np.add, variance, constant(EPSILON, n), spread),
            partial(np.sqrt, spread, spread),
            partial(np.divide, n, spread, n),
        ]

    def backward(self, at: Arrays, error: Array) -> Calls:
        sent = at.spare(self.source)
        delta, n, share = (self._laid(each) for each in (error, at[self], sent))
        mean = self._one_for_each_group(n)
        return [
            partial(np.multiply, delta, n, share),
            self._mean(share, mean),
            partial(np.multiply, n, mean, share),
            partial(np.subtract, delta, share, share),
            self._mean(delta, mean),
            partial(np.subtract, share, mean, share),
            partial(np.divide, share, at.state[self][2], share),
            *at.send(self.source, sent),
        ]

    def _laid(self, array: Array) -> Array:
        """With a row for each group of peers."""
        return array

    def _one_for_each_group(self, laid: Array) -> Array:
        return np.empty((len(laid), 1), laid.dtype)

    def _mean(self, laid: Array, result: Array) -> Call:
        return product(laid, constant(1 / laid.shape[1], laid, (laid.shape[1], 1)), result)


def _mean(values: Array, total: Terms) -> Terms:
    return ["(", *total, f") / {len(values)}"]


class AcrossLayer(Standardise):
    """A number's peers are the others of its layer, for the same example."""

    def _peers(self, row: Row, unit: int) -> tuple[Array, Array, Array]:
        return row.values(self.source), row.values(self), row.errors(self)

    def torch(self, script: Script) -> str:
        return f"F.layer_norm({script[self.source]}, {list(self.image or [self.width])})"

    def onnx(self, graph: OnnxGraph) -> str:
        axes = [1, 2, 3] if self.image else [1]
        centred = graph.add("Sub", graph[self.source], graph.add("ReduceMean", graph[self.source], axes=axes))
        variance = graph.add("ReduceMean", graph.add("Mul", centred, centred), axes=axes)
        return graph.add("Div", centred, graph.add("Sqrt", graph.arithmetic("Add", variance, EPSILON)))


class AcrossBatch(Standardise):
    """Its peers are the same neuron's, or the same map's, over the batch. Outside training, running values serve."""

    def __init__(self, source: Value, mean: Block, variance: Block) -> None:
        super().__init__(source)
        self._running = mean, variance
        self._groups = self.image[0] if self.image else self.width

    def _laid(self, array: Array) -> Array:
        return array.T.reshape(self._groups, -1)

    def forward(self, at: Arrays) -> Calls:
        mean, variance = (at.parameter(block)[:, None] for block in self._running)
        if at.update is None:

            def by_running_values(s: Array, n: Array) -> None:
                _standardise(self._laid(s), mean, variance, self._laid(n))

            return [partial(by_running_values, at[self.source], at[self])]  # as rows, which a loop can cut into steps
        calls, peers = super().forward(at), at[self].size // self._groups
        if peers > 1:
            at.update.afterwards.append(partial(_follow, mean, at.state[self][0], 1))
            at.update.afterwards.append(partial(_follow, variance, at.state[self][1], peers / (peers - 1)))
        return calls

    def _peers(self, row: Row, unit: int) -> tuple[Array, Array, Array] | None:
        sources, own, group = row.in_batch(self.source), row.in_batch(self), unit * self._groups // self.width
        if sources is None or own is None:
            return None
        s, n, errors = (self._laid(each)[group].astype(float) for each in (sources[0], *own))
        return s, n, errors

    def _moments(self, row: Row, unit: int) -> tuple[Number, Number]:
        if row.in_batch(self):
            return super()._moments(row, unit)
        mean, variance = (row.records(block)["value"][unit * self._groups // self.width] for block in self._running)
        return Number(float(mean)), Number(float(variance))

    def torch(self, script: Script) -> str:
        running = {
            name: script.records(block)
            for name, block in zip((".running_mean", ".running_var"), self._running, strict=True)
        }
        module = f"nn.BatchNorm{2 if self.image else 1}d({self._groups}, affine=False)"
        return f"{script.member(self, module, running, 'norm')}({script[self.source]})"

    def onnx(self, graph: OnnxGraph) -> str:
        mean, variance = (_for_each_map(self, graph.parameter(block)) for block in self._running)
        return graph.arithmetic("Div", graph.arithmetic("Sub", graph[self.source], mean), np.sqrt(variance + EPSILON))


def _standardise(s: Array, mean: Array, variance: Array, n: Array) -> None:
    np.divide(np.subtract(s, mean, n), np.sqrt(variance + EPSILON), n)


def _follow(running: Array, latest: Array, correction: float) -> None:
    running += MOMENTUM * (correction * latest - running)
    np.nan_to_num(running, copy=False)  # a variance can overflow while no gradient does, and could not be saved


def _for_each_map(value: Value, numbers: Array) -> Array:
    return numbers[:, None, None] if value.image else numbers


class Scale(Value):
    """a = γ n + b, with a γ and a b for each neuron or map."""

    def __init__(self, source: Value, scale: Block, bias: Block) -> None:
        super().__init__(source)
        self.scale, self.bias = self.blocks = scale, bias
        self._pixels = self.image[1] * self.image[2] if self.image else 1

    def _laid(self, array: Array) -> Array:
        """With a column for each neuron or map."""
        return array.T.reshape(self.width // self._pixels, -1).T if self.image else array

    def forward(self, at: Arrays) -> Calls:
        n, a = self._laid(at[self.source]), self._laid(at[self])
        return [partial(np.multiply, n, at.parameter(self.scale), a), partial(np.add, a, at.parameter(self.bias), a)]

    def backward(self, at: Arrays, error: Array) -> Calls:
        share = at.spare(self.source)
        return [
            partial(np.multiply, self._laid(error), at.parameter(self.scale), self._laid(share)),
            *at.send(self.source, share),
        ]

    def gradients(self, at: Arrays, error: Array) -> Calls:
        delta, products = self._laid(error), self._laid(at.spare(self))
        ones = constant(1, delta, (len(delta),))
        return [
            partial(np.multiply, delta, self._laid(at[self.source]), products),
            product(ones, products, at.gradient(self.scale)),
            product(ones, delta, at.gradient(self.bias)),
        ]

    def places(self, index: tuple[int, ...]) -> tuple[Array, Array]:
        own = index[0] * self._pixels + np.arange(self._pixels)
        return own, own

    def _number(self, row: Row, block: Block, unit: int) -> Number:
        return Number(float(row.records(block)["value"][unit // self._pixels]), "weight")

    def terms(self, row: Row, unit: int) -> Addends:
        scaled = Addends.number("γ", self._number(row, self.scale, unit)).times(row.terms(self.source, unit))
        return replace(scaled, bias=self._number(row, self.bias, unit))

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends.number("γ", self._number(row, self.scale, unit)).times(row.error(self, unit))

    def torch(self, script: Script) -> str:
        count, spread = self.width // self._pixels, "[:, None, None]" if self.image else ""
        scale, bias = (
            script.member(self, f"nn.Parameter(torch.zeros({count}))", {"": script.records(block)}, role)
            for block, role in ((self.scale, "scale"), (self.bias, "bias"))
        )
        return f"{scale}{spread} * {script[self.source]} + {bias}{spread}"

    def onnx(self, graph: OnnxGraph) -> str:
        scale, bias = (_for_each_map(self, graph.parameter(block)) for block in self.blocks)
        return graph.arithmetic("Add", graph.arithmetic("Mul", graph[self.source], scale), bias)
