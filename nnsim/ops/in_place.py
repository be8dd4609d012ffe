"""The commonest activations in a form that asks for no memory: z from a, and h′ from z."""

from functools import partial

import numpy as np

from nnsim.maths import Array, Calls, Reused, constant, in_one_line, product


def logistic_calls(a: Array, z: Array) -> Calls:
    """For the gates of sequences in 32 bits, ½ + ½ tanh(a / 2) is the same to 7 decimals, and twice as fast."""
    one, half, by_row, (a, z) = constant(1, z), constant(0.5, z), not z.flags.f_contiguous, in_one_line(a, z)
    if by_row and z.itemsize == 4:
        return [
            partial(np.multiply, a, half, z),
            partial(np.tanh, z, z),
            partial(np.multiply, z, half, z),
            partial(np.add, z, half, z),
        ]
    return [partial(np.negative, a, z), partial(np.exp, z, z), partial(np.add, z, one, z), partial(np.reciprocal, z, z)]


def gates_calls(a: Array, z: Array, is_logistic: Array, examples: int) -> Calls:
    """The same for logistic and tanh gates whose columns take turns in `a`, in a loop. `z` is (rows, units, gates)."""
    scale, shift = (
        np.tile(np.where(is_logistic, 0.5, other).astype(a.dtype), (examples, z.shape[1])) for other in (1, 0)
    )
    work = Reused(np.empty_like(scale))
    return [
        partial(np.multiply, a, Reused(scale), work),
        partial(np.tanh, work, work),
        partial(np.multiply, work, Reused(scale), work),
        partial(np.add, work, Reused(shift), work),
        partial(np.ndarray.__setitem__, z, ..., Reused(work.array.reshape(examples, *z.shape[1:]))),
    ]


def logistic_slopes(z: Array, slopes: Array) -> Calls:
    return [partial(np.subtract, constant(1, z), z, slopes), partial(np.multiply, z, slopes, slopes)]


def tanh_calls(a: Array, z: Array) -> Calls:
    """For many numbers in 64 bits, 2 / (1 + e⁻²ᵃ) − 1 is the same to 15 decimals, and twice as fast.

    The steps of sequences lie row by row, and may be worked a few at a time.
    """
    one, by_row, (a, z) = constant(1, z), not z.flags.f_contiguous, in_one_line(a, z)
    if z.size < 1000 or z.itemsize < 8 or by_row:
        return [partial(np.tanh, a, z)]
    return [
        partial(np.multiply, a, constant(-2, z), z),
        partial(np.exp, z, z),
        partial(np.add, z, one, z),
        partial(np.divide, constant(2, z), z, z),
        partial(np.subtract, z, one, z),
    ]


def tanh_slopes(z: Array, slopes: Array) -> Calls:
    return [partial(np.square, z, slopes), partial(np.subtract, constant(1, z), slopes, slopes)]


def softmax_calls(a: Array, z: Array) -> Calls:
    each, ones = np.empty((len(z), 1), z.dtype), constant(1, z, (z.shape[1], 1))
    return [
        partial(np.maximum.reduce, a, 1, None, each, True),
        partial(np.subtract, a, each, z),
        partial(np.exp, z, z),
        product(z, ones, each),
        partial(np.reciprocal, each, each),
        partial(np.multiply, z, each, z),
    ]


def relu_back(error: Array, z: Array) -> Calls:
    is_on = np.empty_like(z, bool)
    return [partial(np.greater, z, constant(0, z), is_on), partial(np.multiply, error, is_on, error)]


def relu_calls(a: Array, z: Array) -> Calls:
    return [partial(np.ndarray.clip, a, constant(0, z), constant(np.inf, z), z)]
