"""Every command of the window, with its menu and its key."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from nnsim.data.sets import SETS
from nnsim.engine.trials import STARTS
from nnsim.gui.app.doers import Actions, Doers
from nnsim.gui.app.finder import Findable, Finder
from nnsim.gui.app.help import about, show_help
from nnsim.gui.importing.importer import can_reopen
from nnsim.gui.look import theme
from nnsim.gui.panels.sequence_bar import toggle_unrolled
from nnsim.gui.panels.working_panel import set_predict_first
from nnsim.gui.parts.table import ITEMS
from nnsim.gui.storage.files import tell
from nnsim.gui.storage.left_lessons import left_lessons, when_left
from nnsim.gui.widgets.basic import literal
from nnsim.model.lessons import lesson_names, lesson_title
from nnsim.rules.training import Training

Standard = QKeySequence.StandardKey
_MOST_LEFT = 8
_AUTHORING = (
    *("add_page", "write_page", "store_page", "record", "keep_move", "page_earlier", "page_later", "delete_page"),
    *("hand_out", "ask", "try_homework", "set_homework", "mark"),
)


class Menus:
    def __init__(self, window: QMainWindow, actions: Actions, doers: Doers) -> None:
        self._window, self.actions, self._by = window, actions, doers
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&Network", self._network),
            ("&Data", self._data),
            ("&Train", self._train),
            ("&Lessons", self._lessons),
            ("&View", self._view),
            ("&Help", self._help),
        ):
            self._menu = window.menuBar().addMenu(title)
            fill()
        window.addActions(list(self.actions.values()))  # so that the keys work while the menu bar is hidden
        self._context = QMenu(window)
        self._context.addActions([self.actions[name] for name in ("cut", "copy", "paste", "delete", "rename")])
        self._context.addSeparator()
        self._context.addActions([self.actions[name] for name in ("tidy", "fit", "wire_numbers")])
        doers.canvas.menu_wanted.connect(self._show_context_menu)
        doers.workspace.changed.connect(self._refresh)
        doers.workspace.history_changed.connect(self._refresh)
        doers.workspace.selection_changed.connect(self._refresh)
        self._refresh()

    def _add(self, name: str, text: str, run: Callable[[], object], *keys: str | Standard, icon: str = "") -> QAction:
        action = self.actions[name] = (
            self.actions.pop(name) if name in self.actions else QAction(self._window)
        )  # kept in the menus' order
        action.setText(text)
        self._menu.addAction(action)
        sequences = [
            QKeySequence.keyBindings(key) if isinstance(key, Standard) else [QKeySequence(key)] for key in keys
        ]
        # A key listed twice for one action would be ambiguous, and do nothing.
        action.setShortcuts(list({each.toString(): each for group in sequences for each in group}.values()))
        action.setData(text.removesuffix("…"))  # for Help, since some change their text
        action.triggered.connect(lambda: run())
        if icon:
            action.setIcon(theme.icon(icon))
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        return action

    def _on_canvas(self, action: QAction) -> None:
        """Its key is left to any other control that has the keyboard."""
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._by.canvas.addAction(action)

    def _file(self) -> None:
        files = self._by.files
        self._add("new", "New", files.new, Standard.New)
        self._add("open", "Open…", files.choose_and_open, Standard.Open)
        self.recent = self._menu.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add("recover", "Recover unsaved work…", partial(files.offer_draft, asked=True))
        self._menu.addSeparator()
        self._add("save", "Save", files.save, Standard.Save)
        self._add("save_as", "Save as…", files.save_as, Standard.SaveAs, "Ctrl+Shift+S")
        self._menu.addSeparator()
        self._add("import", "Import data…", self._by.importer.choose, "Ctrl+I")
        file, self._menu = self._menu, self._menu.addMenu("Export")
        self._export()
        self._menu = file
        self._menu.addSeparator()
        self._add("quit", "Quit", self._window.close, Standard.Quit, "Ctrl+Q")

    def _export(self) -> None:
        exports = self._by.exports
        subjects = {"network": "the network", "upper": "the upper plot", "lower": "the lower plot"}
        for what, name in subjects.items():
            self._add(f"picture_{what}", f"Picture of {name} (SVG, PDF, PNG)…", partial(exports.picture, what))
        for what, name in subjects.items():
            self._add(f"copy_{what}", f"Copy a picture of {name}", partial(exports.copy, what))
        self._add("film", "The training run (GIF)…", exports.film)
        self._menu.addSeparator()
        self._add("export_working", "The working (PDF, SVG, LaTeX)…", exports.working)
        self._add("export_table", "The worked table (CSV, LaTeX)…", exports.table)
        self._add("worksheet", "A worksheet, then its answers (PDF)…", exports.worksheet)
        self._add("slides", "The lesson as slides (PDF)…", exports.slides)
        self._add("export", "Predictions (CSV)…", exports.predictions)
        self._add("export_runs", "Runs (CSV)…", exports.runs)
        self._menu.addSeparator()
        self._add("torch", "PyTorch script…", partial(exports.model, ".py"))
        self._add("onnx", "ONNX model…", partial(exports.model, ".onnx"))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._by.files.recent():
            self.recent.addAction(literal(str(path)), partial(self._by.files.open, path))
        self.recent.addSeparator()
        for path in left_lessons()[:_MOST_LEFT]:
            text = f"Lesson {path.parent.name}, as left {when_left(path)}"
            self.recent.addAction(literal(text), partial(self._by.files.open_left_lesson, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _edit(self) -> None:
        workspace, editing = self._by.workspace, self._by.editing
        self._add("undo", "Undo", workspace.undo, Standard.Undo)
        self._add("redo", "Redo", workspace.redo, Standard.Redo, "Ctrl+Shift+Z", "Ctrl+Y")
        self._menu.addSeparator()
        self._add("cut", "Cut", editing.cut, Standard.Cut)
        self._add("copy", "Copy", editing.copy, Standard.Copy)
        self._add("paste", "Paste", editing.paste, Standard.Paste)
        self._add("delete", "Delete", editing.delete, "Del", "Backspace")
        self._menu.addSeparator()
        self._add("rename", "Rename", editing.rename, "F2")
        self._add("copy_table", "Copy the worked table", lambda: self._by.side["table"].copy())
        self._add("select_all", "Select all", editing.select_all, Standard.SelectAll)
        self._menu = self._menu.addMenu("Select")
        navigator = self._by.navigator
        for what, move, held in (
            ("neuron", navigator.neuron, ""),
            ("layer", navigator.layer, "Ctrl+"),
            ("wire", navigator.wire, "Shift+"),
        ):
            for which, by, key in (("next", 1, "Down"), ("previous", -1, "Up")):
                text = f"Select the {which} {what}{' into it' * (what == 'wire')}"
                self._on_canvas(self._add(f"{which}_{what}", text, partial(move, by), held + key))

    def _network(self) -> None:
        editing = self._by.editing
        network, more = self._menu, QMenu("Add another part", self._menu)
        for part in ITEMS:
            self._menu = network if part.key else more
            self._add(part.command, part.command, partial(editing.add, part), *filter(None, [part.key]))
        self._menu = network
        self._menu.addMenu(more)
        self._menu.addSeparator()
        self._add("more", "One more neuron in the layer", partial(editing.resize, 1), "+", "=")
        self._add("fewer", "One neuron fewer", partial(editing.resize, -1), "-")
        self._add("join", "Wire from the selection, then to it", self._by.navigator.join, "J")
        self._on_canvas(
            self._add(
                "weights",
                "Type the selection's weights",
                lambda: self._by.panel.inspector.table.begin_typing(),
                "Return",
                "Enter",
            )
        )
        self._add("wire_up", "Wire up loose neurons", editing.wire_up, "W")
        self._add("tidy", "Tidy layout", editing.tidy, "Ctrl+L")
        self._menu.addSeparator()
        self._add("build", "Build from the truth table", editing.build_from_truth_table)
        self._add("soften", "Soften the steps", editing.soften)
        self._add("new_output", "Freeze it and give it new outputs", editing.new_output)
        self._add("collapse", "Collapse linear layers", editing.collapse)

    def _data(self) -> None:
        self._add("data", "Choose data…", lambda: self._by.transport.open_data(), "D")
        self._menu.addAction(self.actions["import"])
        self._add("import_folder", "Import a folder of images…", self._by.importer.choose_folder)
        self._add("import_text", "Paste a text to continue…", self._by.importer.write_text)
        self._add("reopen", "Change how the data is read…", self._by.importer.reopen)
        self._add("predict_file", "Predict a file…", self._by.importer.choose_cases)
        self._add("fit_data", "Fit the network to the data", self._by.editing.fit_to_data)

    def _train(self) -> None:
        controller = self._by.controller
        self._add("play", "Play or pause", controller.toggle, "Space")
        self._add("step", "Step", controller.step, "Right", icon="skip-next")
        self._add("back", "Step back", controller.step_back, "Left", icon="skip-previous")
        self._add("mistake", "Go to the next mistake", controller.next_mistake, "M", icon="close-circle-outline")
        self._menu.addSeparator()
        self._add(
            "predict_first",
            "Predict first",
            lambda: set_predict_first(self._by.workspace, not self._by.workspace.document.view.predict_first),
        ).setCheckable(True)
        self._menu.addSeparator()
        self._add("replay", "Replay from the start", controller.replay, "R", icon="replay")
        self._add("new_weights", "New random weights", controller.new_weights, "Shift+R", icon="dice-5-outline")
        self._menu.addSeparator()
        self._add("keep", "Keep this run", self._by.comparisons.kept.keep, "P")
        self._add("compare", "Compare sizes, settings and seeds…", self._by.side.compare)
        self._add("starts", f"Try {STARTS} starts", self._by.comparisons.try_starts)
        self._add("clear_runs", "Clear the other runs", self._by.comparisons.clear)
        self._menu.addSeparator()
        self._add("settings", "More settings…", lambda: self._by.transport.open_settings())

    def _lessons(self) -> None:
        lessons = self._by.lessons
        self._add("gallery", "Choose a lesson…", lessons.show_gallery, "G")
        self._menu.addSeparator()
        self._add("next_page", "Next page", partial(lessons.turn, 1), "]", "Ctrl+PgDown", icon="chevron-right")
        self._add("previous_page", "Previous page", partial(lessons.turn, -1), "[", "Ctrl+PgUp", icon="chevron-left")
        self._add("next_move", "Next move", partial(self._by.click, 1), "PgDown")
        self._add("previous_move", "Previous move", partial(self._by.click, -1), "PgUp")
        self._add("reset_page", "Reset page", lessons.reset, "Ctrl+R")
        self._add("page_text", "Hide or show the page's text", lessons.toggle_text, "H")
        self._menu.addSeparator()
        self._add("add_page", "Add a page that begins like this…", lessons.add)
        self._add("write_page", "Write this page's text and goal…", lessons.write)
        self._add("store_page", "Make this page begin like this", lessons.store)
        self._add("record", "Record this page's moves", self._by.clicker.begin_recording)
        self._add("keep_move", "Keep what I did as the next move", self._by.clicker.record, "K")
        self._add("page_earlier", "Move this page earlier", partial(lessons.move, -1))
        self._add("page_later", "Move this page later", partial(lessons.move, 1))
        self._add("delete_page", "Delete this page", lessons.delete)
        self._add("hand_out", "Save the lesson to hand out…", lessons.hand_out)
        homework, self._menu = self._by.homework, self._menu.addMenu("Homework")
        self._add("ask", "Ask for a number of the working…", homework.offer_questions)
        self._add("try_homework", "Try it as a student", homework.try_it)
        self._add("set_homework", "Save the homework to hand out…", homework.hand_out)
        self._add("mark", "Mark hand-ins…", homework.choose_files)
        self._add("hand_in", "Hand in…", homework.hand_in)

    def _view(self) -> None:
        canvas = self._by.canvas
        self._add("zoom_in", "Zoom in", partial(canvas.zoom, 1.25), Standard.ZoomIn, "Ctrl+=")
        self._add("zoom_out", "Zoom out", partial(canvas.zoom, 0.8), Standard.ZoomOut)
        self._add("fit", "Fit the network in view", canvas.fit, "F", "Ctrl+0")
        self._menu.addSeparator()
        self._add("unroll", "Unroll or fold", partial(toggle_unrolled, self._by.workspace), "U")
        self._add("wire_numbers", "Numbers on all wires", self._by.editing.show_wire_numbers).setCheckable(True)

        self._menu.addSeparator()
        self._add("present", "Presenter mode", self._by.toggle_presenting, "F5", "Shift+F5")
        self._add("enlarge", "Enlarge the view under the pointer", self._by.toggle_enlarged, "Z")
        self._add("blank", "Blank the screen, when presenting", self._by.toggle_blank, "B", ".")
        self._add("spotlight", "Spotlight on the pointer", self._by.spotlight.toggle, "S")
        self._menu.addSeparator()
        self._add_choice(
            "dark", "Dark theme", theme.look.dark, partial(self._by.restyle, dark=not theme.look.dark), "Ctrl+D"
        )
        self._menu = self._menu.addMenu("Text size")
        for size, name in theme.TEXT_SIZES.items():
            self._add_choice(name, name, size == theme.look.text_size, partial(self._by.restyle, text_size=size))

    def _add_choice(self, name: str, text: str, chosen: bool, run: Callable[[], object], *keys: str) -> None:
        action = self._add(name, text, run, *keys)
        action.setCheckable(True)
        action.setChecked(chosen)

    def discard(self) -> None:
        for action in self.actions.values():
            self._window.removeAction(action)
            action.setShortcuts([])
            action.deleteLater()
        for menu in (*self._window.menuBar().findChildren(QMenu), self._context):
            menu.deleteLater()
        self._window.menuBar().clear()

    def _help(self) -> None:
        self._add("find", "Find a part, a lesson or a command…", self._find, "/", "Ctrl+K")
        self._add("help", "Mouse and keys", partial(show_help, self._window), Standard.HelpContents, "F1")
        self._add("about", "About nnsim", lambda: tell(self._window, about()))

    def _find(self) -> None:
        tips, by = {item.command: item.tip for item in ITEMS}, self._by
        tips |= {
            "settings": " ".join([*Training.__struct_fields__, "symbols notation book conventions early stopping"])
        }
        tips |= {"data": " ".join(["targets labels autoencoder", *(kind.label for kind in SETS.values())])}
        tips |= {"compare": "sweep runs experiments", "slides": "export", "worksheet": "export"}
        things = [
            Findable(
                action.text().replace("&&", "&"), action.trigger, action.shortcut().toString(), tips.get(name, name)
            )
            for name, action in self.actions.items()
            if action.isEnabled() and action.isVisible() and name != "find"
        ]
        things += [
            Findable(lesson_title(name), partial(by.files.open_lesson, name), "lesson", name) for name in lesson_names()
        ]
        for tabs in (by.side.upper, by.side.lower):
            things += [
                Findable(title, partial(tabs.show_first_of, name), "view") for name, title in tabs.titles().items()
            ]
        Finder(self._window, things)

    def _show_context_menu(self, point: QPointF) -> None:
        self._context.popup(point.toPoint())

    def _refresh(self) -> None:
        workspace = self._by.workspace
        selection, document = workspace.selection, workspace.document
        for name, text in (("undo", workspace.undo_text), ("redo", workspace.redo_text)):
            self.actions[name].setText(literal(f"{name.title()} {text[:1].lower()}{text[1:]}".strip()))
            self.actions[name].setEnabled(bool(text))
        for names, enabled in (
            (("cut", "copy", "rename"), selection.neurons or selection.notes),
            (("more", "fewer"), selection.neurons),
            (("delete",), selection),
            (("reopen",), can_reopen(document.data)),
            (("weights",), selection.neurons or selection.wires),
            (
                (
                    "reset_page",
                    "page_text",
                    "write_page",
                    "store_page",
                    "delete_page",
                    "hand_out",
                    "slides",
                    "record",
                    "keep_move",
                ),
                document.pages,
            ),
            (("previous_page", "page_earlier"), document.page),
            (("next_page", "page_later"), document.page + 1 < len(document.pages)),
        ):
            for name in names:
                self.actions[name].setEnabled(bool(enabled))
        for name in _AUTHORING:  # a hidden action's key does nothing either
            self.actions[name].setVisible(
                not document.student and (name in ("add_page", "mark") or bool(document.pages))
            )
        self.actions["hand_in"].setVisible(bool(document.student))
        self.actions["wire_numbers"].setChecked(workspace.document.view.wire_numbers)
        self.actions["predict_first"].setChecked(document.view.predict_first)
