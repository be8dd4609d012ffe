"""nnsim: a simulator of neurons and networks. Importing it loads no Qt."""

from nnsim.api import Prediction, Result, load, predict, save, trace, train
from nnsim.errors import NnsimError
from nnsim.model.document import Document

__all__ = ["Document", "NnsimError", "Prediction", "Result", "load", "predict", "save", "trace", "train"]
