"""Which part of the network the canvas shows: fitting, zooming, and keeping it in view."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QWidget

from nnsim.gui.canvas.overlays import MARGIN, Banner
from nnsim.gui.canvas.placing import fitted, geometry_of
from nnsim.gui.look import theme
from nnsim.gui.scene.geometry import Camera
from nnsim.gui.workspace.workspace import Workspace

_LARGEST_FIT = 1.4


class Viewport(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.camera = workspace, Camera()
        self.shapes = geometry_of(workspace.document, self.camera)
        self.banner = Banner(self, workspace)
        self._steered = False  # the user chose the camera, so it is left alone

    def fit(self) -> None:
        self._steered = False
        largest = _LARGEST_FIT * max(theme.look.scale, self.height() / 480) if self.shapes.cards else 1.0
        self._look_through(fitted(self.workspace.document, self._free_area(), largest))

    def zoom(self, factor: float) -> None:
        self.steer(self.camera.zoomed(factor, QPointF(self.rect().center())))

    def steer(self, camera: Camera) -> None:
        self._steered = True
        self._look_through(camera)

    def _look_through(self, camera: Camera) -> None:
        self.camera, self.shapes = camera, geometry_of(self.workspace.document, camera)
        self.update()

    def _free_area(self) -> QRectF:
        top = 0 if self.banner.isHidden() else self.banner.geometry().bottom()
        return QRectF(self.rect()).adjusted(2 * MARGIN, top + MARGIN / 2, -2 * MARGIN, -MARGIN / 2)

    def _keep_in_view(self) -> None:
        """Things stay where they were put, unless one has gone over the edge."""
        area, bounds = self._free_area().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN), self.shapes.bounds
        if not (self._steered or bounds.isEmpty() or area.contains(bounds)):
            self._look_through(fitted(self.workspace.document, self._free_area(), self.camera.zoom))
            if self.workspace.document.picture and self.workspace.problems:
                # Pictures and maps are large, so a half-built network often overflows. Room is kept on its right.
                centred = self.shapes.bounds.left()
                left = min(centred, max(bounds.left(), self._free_area().left()))
                self._look_through(self.camera.panned(QPointF(left - centred, 0)))
