"""The words of the Help menu."""

MOUSE = """\
Build
  Drag a part from the palette, click it, or press I, N, L, O or T.
  Drag from a neuron's rim to a neuron or a layer to wire them.
  Drag the arrow under a layer to another layer to wire them fully.
  Drop a layer on wires to insert it there.

Select
  Click, Shift+click, or drag a box. Esc selects nothing.
  Double-click a neuron to rename it.

Look
  The wheel zooms. Drag with the right or middle button, or with Alt, to pan.
  Point at a neuron to see its output on the plane.

The menus show the key of every command."""


def about() -> str:
    from importlib.metadata import version  # which is slow to import

    return f"""\
nnsim {version("nnsim")}, under the MIT licence.

Iris: Anderson and Fisher (1936), CC BY 4.0.
Penguins: Horst, Hill and Gorman (2020), Palmer Station LTER, CC0.
8×8 digits: Alpaydin and Kaynak (1998), CC BY 4.0.
MNIST: LeCun and Cortes, CC BY-SA 3.0.
Fashion-MNIST: Zalando SE (2017), MIT.
Font: Inter, under the SIL Open Font License."""
