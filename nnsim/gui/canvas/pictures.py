"""Each neuron as a picture of what it computes over the plane."""

import numpy as np
from PySide6.QtGui import QImage

from nnsim.engine.survey import Survey
from nnsim.gui import colours
from nnsim.gui.canvas.geometry import strip_shape
from nnsim.maths import Array
from nnsim.model.document import Layer
from nnsim.model.edits.layout import is_strip


class Pictures:
    def __init__(self, survey: Survey | None = None) -> None:
        self.neurons: dict[int, QImage] = {}
        self.curves: dict[int, Array] = {}  # from −1 to 1, where there is one input
        self.strips: dict[str, QImage] = {}
        for layer in survey.document.layers if survey else ():
            assert survey
            self._add(layer, colours.on_scale(survey.thumbnails[layer.id], layer.neurons))

    def _add(self, layer: Layer, fields: Array) -> None:
        if is_strip(layer):
            rows, columns = strip_shape(layer)
            _, height, width = fields.shape
            cells = np.pad(fields, ((0, rows * columns - len(layer)), (0, 0), (0, 0)))
            mosaic = cells.reshape(rows, columns, height, width).swapaxes(1, 2).reshape(rows * height, -1)
            self.strips[layer.id] = colours.to_image(colours.signed_pixels(mosaic))
            return
        flat = fields.shape[1] == 1
        pixels = colours.signed_pixels(fields, 0.5) if flat else colours.signed_pixels(fields)
        for key, field, picture in zip(layer.keys, fields, pixels, strict=True):
            self.neurons[key] = colours.to_image(picture)
            if flat:
                self.curves[key] = np.nan_to_num(field[0])
