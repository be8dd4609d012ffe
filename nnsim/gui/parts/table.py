"""From each kind of layer to its view, in the order of the palette."""

from nnsim.gui.parts.gated import GatedView
from nnsim.gui.parts.item import Item, NoteItem
from nnsim.gui.parts.maps import MapsView
from nnsim.gui.parts.neurons import GATE_ITEMS, NeuronsView
from nnsim.gui.parts.spiking import SpikingView
from nnsim.gui.parts.view import PartView
from nnsim.gui.parts.words import WordsView
from nnsim.model.document import Layer
from nnsim.parts.gru import GRU
from nnsim.parts.maps import FeatureMaps
from nnsim.parts.neurons import Neurons, Words
from nnsim.parts.part import Part
from nnsim.parts.spiking import Spiking

VIEWS: dict[type[Part], PartView] = {
    Neurons: NeuronsView(),
    FeatureMaps: MapsView(),
    Words: WordsView(),
    GRU: GatedView(GRU(), "A recurrent layer whose gates learn what to keep and what to forget.", "valve"),
    Spiking: SpikingView(),
}
_OWN = [item for view in VIEWS.values() for item in view.items]
_NOTE_AT = _OWN.index(SpikingView.items[0])
ITEMS: tuple[Item, ...] = (
    *_OWN[:_NOTE_AT],
    NoteItem("Note", "T", "Some words on the canvas."),
    *_OWN[_NOTE_AT:],
    *GATE_ITEMS,
)


def view_of(layer: Layer) -> PartView:
    return VIEWS[type(layer.part)]
