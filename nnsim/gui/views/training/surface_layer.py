"""The error surface as shading and contours. It is computed in the background, and sharpens as it goes."""

import numpy as np
from PySide6.QtCore import QObject, QRectF

from nnsim.explain.surface import Surface, error_surface, held_still
from nnsim.gui.look import colours, theme
from nnsim.gui.views.plane.regions import contour_lines
from nnsim.gui.widgets.plot import Picture, Plot
from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.problems import can_train
from nnsim.text import round_up

_WHILE_MOVING, _AT_REST = (21,), (21, 41, 81)
_LEAST_REACH = 4.0
_CONTOURS = 13


def has_surface(document: Document) -> bool:
    return document.training.kind.backpropagates and can_train(document)


class SurfaceLayer(QObject):
    def __init__(self, workspace: Workspace, plot: Plot) -> None:
        super().__init__(plot)
        self._workspace = workspace
        self._picture = Picture()
        plot.box.addItem(self._picture, ignoreBounds=True)
        self.contours = plot.add_line(theme.pen(theme.tint(theme.INK, 0.4), 1))
        self.shown: Surface | None = None
        self._reach, self._signs = _LEAST_REACH, np.ones(2)
        self._zoomed = False
        self._asked: tuple[object, ...] = ()  # what is held still, the reach, and how fine
        self._followed: tuple[Document, tuple[Address, Address]] | None = None
        workspace.queries.answered.connect(self._on_finding)
        workspace.history_changed.connect(self._ask)
        workspace.opened.connect(self._reset)

    def _reset(self) -> None:
        self._reach, self._zoomed, self.shown = _LEAST_REACH, False, None
        self.rest()

    def rest(self) -> None:
        self._workspace.queries.ask("surface", None)
        self._asked, self._followed = (), None

    def zoom(self, factor: float) -> None:
        self._reach, self._zoomed = min(1e6, max(0.1, self._reach * factor)), True

    def follow(self, document: Document, axes: tuple[Address, Address], place: Array, signs: Array) -> float | None:
        """How far from 0 the surface reaches, if this document has one."""
        wanted = has_surface(document)
        self._picture.setVisible(wanted)
        self.contours.setVisible(wanted)
        if not wanted:
            self.rest()
            return None
        needed = round_up(max(_LEAST_REACH, 1.15 * float(np.abs(place).max())), (1, 1.5, 2, 3, 4, 6, 8))
        if not self._zoomed and not self._reach / 3 < needed <= self._reach:
            self._reach = needed
        self._followed, self._signs = (document, axes), signs
        self._ask()
        return self._reach

    def _ask(self) -> None:
        if self._followed is None:
            return
        (document, axes), workspace = self._followed, self._workspace
        subject = held_still(document, axes), self._reach, tuple(self._signs)
        moving = workspace.holds_drags
        if subject == self._asked[:3] and (moving or self._asked[3] == _AT_REST):
            return
        if moving and "surface" in workspace.queries.stale(workspace.document):
            return  # it is let finish, or none ever would
        sizes = _WHILE_MOVING if moving and document.parameter_count > 2 else _AT_REST
        self._asked = *subject, sizes
        workspace.queries.ask("surface", Study(error_surface, (document, axes, self._reach, sizes), standalone=True))

    def _on_finding(self, name: str) -> None:
        if name != "surface":
            return
        surface = self.shown = self._workspace.queries.finding(name)
        losses = np.nan_to_num(surface.losses, nan=1e300, posinf=1e300)[:: int(self._signs[1]), :: int(self._signs[0])]
        # Heights are squeezed, so that the floors of the valleys get contours as well as the walls.
        above = losses - losses.min()
        height = np.log1p(above / max(float(np.quantile(above, 0.1)), 1e-12))
        height /= max(height.max(), 1e-12)
        half = surface.samples[-1] * len(losses) / (len(losses) - 1)
        self._picture.show_image(
            colours.to_image(colours.signed_pixels(height[::-1], 0.75)), QRectF(-half, -half, 2 * half, 2 * half)
        )
        lines = contour_lines(surface.samples, surface.samples, height, np.linspace(0.02, 0.97, _CONTOURS))
        self.contours.setData(lines[:, 0], lines[:, 1], connect="finite")
