"""Painting a whole scene, from back to front."""

from PySide6.QtGui import QPainter

from nnsim.gui.canvas import paint_cells, paint_maps, paint_marks, paint_neurons, paint_time, paint_wires
from nnsim.gui.canvas.scene import Scene


def paint_scene(painter: QPainter, scene: Scene) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    paint_neurons.paint_cards(painter, scene)
    paint_wires.paint_wires(painter, scene)
    paint_neurons.paint_card_labels(painter, scene)
    paint_neurons.paint_neurons(painter, scene)
    if scene.document.spiking:
        paint_cells.paint_cells(painter, scene)
    if scene.document.has_maps:
        paint_maps.paint_sizes(painter, scene)
    paint_time.paint_time(painter, scene)
    if scene.pixel:
        paint_maps.paint_receptive_field(painter, scene, scene.pixel)
    paint_wires.paint_wire_labels(painter, scene)
    if scene.marks:
        paint_marks.paint_numbers(painter, scene, scene.marks)
    else:
        paint_marks.paint_biases(painter, scene)
    if scene.signals is not None:
        paint_marks.paint_signals(painter, scene, scene.signals)
    paint_neurons.paint_notes(painter, scene)
