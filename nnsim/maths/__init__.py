"""The formulas: one table each of activations, losses and optimisers."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
