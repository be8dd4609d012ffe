"""New, open and save, with the recent files and the question about unsaved work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QFileInfo, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnsim.errors import NnsimError
from nnsim.explain.contents import in_document
from nnsim.explain.questions import with_variants
from nnsim.gui.look import theme
from nnsim.gui.storage.autosave import Autosave, Draft, abandoned_drafts
from nnsim.gui.storage.left_lessons import keep_lesson, left_lessons, when_left
from nnsim.gui.widgets.basic import commit_typing
from nnsim.gui.widgets.job import JobBar
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.file.reading import read_file
from nnsim.model.file.replacing import stamp_of, sweep
from nnsim.model.file.writing import write_file
from nnsim.model.lessons import is_lesson, read_lesson
from nnsim.model.problems import Fix, Problem
from nnsim.text import counted, in_order

_FILTER = "nnsim documents (*.nnsim);;All files (*)"
_QUICK_SAVE = 0.04  # seconds
_MOST_RECENT, _MOST_OWN_LESSONS = 8, 24
_OWN_LESSON_KEYS = "own_lesson_files", "own_lesson_titles"
Button = QMessageBox.StandardButton


def tell(parent: QWidget, text: str, buttons: Button = Button.Ok, labels: dict[Button, str] | None = None) -> int:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "nnsim", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(in_order(text))
    for which, label in (labels or {}).items():
        box.button(which).setText(label)
    answer = box.exec()
    box.deleteLater()
    return answer


def _texts(document: Document) -> list[str]:
    return [page.text for page in document.pages]


class Files:
    def __init__(self, window: QWidget, workspace: Workspace, source: str | None) -> None:
        self._window, self._workspace = window, workspace
        # A lesson has no path, so that saving never overwrites a shipped file.
        self.path = None if source is None or is_lesson(source) else Path(source).absolute()
        self._last_chosen: Path | None = None
        self._shipped = _texts(workspace.document) if source and is_lesson(source) else None
        self._lesson = source if source and is_lesson(source) else None  # the shipped one that is open
        self._recovered_from: Path | None = None
        self._saves = 0  # that have succeeded
        self._stamp = stamp_of(self.path) if self.path else None  # of the file, as it was last read or written here
        self.job, self.saving, self.autosave = JobBar(), JobBar(), Autosave(workspace)
        self.autosave.timer.timeout.connect(self.notice_other_saves)

    @property
    def _was_replaced(self) -> bool:
        return self.path is not None and stamp_of(self.path) != self._stamp

    def notice_other_saves(self) -> None:
        """Once another window or program has replaced the file, the work in this one is saved nowhere."""
        if self._was_replaced and not (self._workspace.modified or self.saving.busy):
            self._workspace.mark_saved(None)

    @property
    def name(self) -> str:
        return self._workspace.document.title or (self.path.stem if self.path else "Untitled")

    @property
    def has_own_pages(self) -> bool:
        """As against a shipped lesson's, which are no loss."""
        return _texts(self._workspace.document) != self._shipped

    def recent(self) -> list[Path]:
        return [Path(name) for name in QSettings().value("recent_files", [], list)]  # type: ignore[attr-defined]

    def remember(self) -> None:
        self.remember_lesson(self.path, self._workspace.document)
        if self.path:
            paths = [self.path, *(path for path in self.recent() if path != self.path)]
            QSettings().setValue("recent_files", [str(path) for path in paths[:_MOST_RECENT]])

    def own_lessons(self) -> dict[Path, str]:
        """The files with pages that were last opened or saved, and are still there, with their titles."""
        paths, titles = (cast(list[str], QSettings().value(key, [], list)) for key in _OWN_LESSON_KEYS)
        return {Path(path): title for path, title in zip(paths, titles, strict=False) if Path(path).is_file()}

    def remember_lesson(self, path: Path | None, document: Document) -> None:
        if path and document.pages:
            others = (each for each in self.own_lessons().items() if each[0] != path)
            kept = [(path, document.title), *others][:_MOST_OWN_LESSONS]
            for key, values in zip(_OWN_LESSON_KEYS, zip(*kept, strict=True), strict=True):
                QSettings().setValue(key, list(map(str, values)))

    def new(self) -> None:
        self._switch_to(Document())

    def open_lesson(self, name: str) -> None:
        if self.may_discard():
            self._show(read_lesson(name), None, name)
            self.offer_left_lesson()

    def offer_left_lesson(self) -> None:
        if self._lesson and not theme.look.presenting and (left := left_lessons(self._lesson)):
            back = Fix("Go back to it", lambda _: read_file(left[0]), turns=True)
            self._workspace.report(Problem(f"You left this lesson {when_left(left[0])}.", fix=back, blocks=False))

    def open_left_lesson(self, path: Path) -> None:
        def switch(document: Document) -> None:
            if self.may_discard():
                self._show(document, None, path.parent.name)

        self._read(path, switch)

    def _keep_lesson(self) -> bool:
        """Says whether all the unsaved work was such as needs no question, and is now kept."""
        if self._lesson is None or self.path or self._workspace.has_own_work:
            return False
        try:
            keep_lesson(self._lesson, self._workspace.present)
        except (NnsimError, OSError):
            return False
        return True

    def choose_and_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Open", str(self.folder), _FILTER)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """A bad file is refused before any question is asked."""

        stamp = stamp_of(path)

        def switch(document: Document) -> None:
            saved = self._workspace.saved
            if self.may_discard():
                if self._workspace.saved is not saved:  # the answer may have saved over it
                    self.open(path)
                else:
                    self._show(document, path.absolute())
                    self._stamp = stamp

        self._read(path, switch)

    def _read(self, path: Path, then: Callable[[Document], object]) -> None:
        self._workspace.interrupted.emit()
        self.job.start("Opening…", lambda _: with_variants(read_file(path)), then, partial(tell, self._window))

    def offer_draft(self, *, asked: bool = False) -> None:
        """The newest work that a crash left unsaved. It comes back without its path, so it overwrites nothing."""
        drafts = abandoned_drafts()
        if not (lock := drafts[0].lock() if drafts else None):
            if asked:
                tell(self._window, "There is no unsaved work to recover.")
            return
        draft, others = drafts[0], len(drafts) - 1
        origin = Path(draft.origin_file.read_text("utf-8", "surrogateescape"))
        if origin.name:
            sweep(origin)
        when = QFileInfo(draft.file).lastModified().toString("HH:mm 'on' d MMMM")
        text = f"nnsim stopped with unsaved work{f' on {origin.name}' if origin.name else ''}, kept at {when}."
        text += f"\nFile › Recover unsaved work offers {counted(others, 'earlier draft')} next." * bool(others)
        labels = {Button.Open: "Recover", Button.Cancel: "Later"}
        answer = tell(self._window, text, Button.Open | Button.Discard | Button.Cancel, labels)
        lock.unlock()
        if answer == Button.Discard:
            draft.remove()
        elif answer == Button.Open:
            self._read(draft.file, partial(self._recover, draft, origin))

    def _recover(self, draft: Draft, origin: Path, document: Document) -> None:
        if self.may_discard():
            self._show(document, None)
            self._shipped = None
            if origin.name:
                self._last_chosen = self._recovered_from = origin
            self._workspace.mark_saved(None)
            self.autosave.take_over(draft)

    def save(self) -> None:
        """A large document is saved while the window goes on."""
        self.saving.wait()
        if self.path is None:
            self.save_as()
            return
        if self._was_replaced and stamp_of(self.path):
            text = f"{self.path.name} has been saved by another window or program since this one read it."
            labels = {Button.Save: "Save as another file…", Button.Discard: "Replace it"}
            answer = tell(self._window, text, Button.Save | Button.Discard | Button.Cancel, labels)
            if answer == Button.Save:
                self.save_as(self.path.with_stem(f"{self.path.stem} 2"))
            if answer != Button.Discard:
                return
        self._save_to(self.path)

    def save_as(self, suggested: Path | None = None) -> None:
        name = (suggested or self.path or self._recovered_from or Path("network.nnsim")).name
        if path := self.ask_where("Save as", name, _FILTER, in_document(self._workspace.document)):
            self._save_to(path)

    def save_copy(self, title: str, name: str, document: Document) -> None:
        try:
            if path := self.ask_where(title, name, _FILTER, in_document(document)):
                write_file(document, path)
                self.remember_lesson(path, document)
                if path == self.path:  # so the file may no longer hold the open work
                    self._stamp = stamp_of(path)
                    self._workspace.mark_saved(document)
                self.say_saved(path, in_document(document))
        except NnsimError as error:
            tell(self._window, str(error))

    def say_saved(self, path: Path, contents: str = "") -> None:
        self._workspace.message.emit(f"Saved {path.name}. {contents}".strip())

    def ask_where(self, title: str, name: str, kinds: str, contents: str) -> Path | None:
        commit_typing(self._window)
        dialog = QFileDialog(self._window, f"{title}. {contents}" if contents else title, str(self.folder), kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def follow_kind(kind: str) -> None:
            dialog.setDefaultSuffix(kind.partition("*.")[2].partition(")")[0])

        dialog.filterSelected.connect(follow_kind)
        follow_kind(kinds)
        dialog.selectFile(name)
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        self._last_chosen = Path(chosen[0]) if chosen else self._last_chosen
        return Path(chosen[0]) if chosen else None

    def may_discard(self) -> bool:
        commit_typing(self._window)
        self._workspace.interrupted.emit()
        self.saving.wait()
        self.notice_other_saves()
        if not self._workspace.modified or self._keep_lesson():
            return True
        answer = tell(
            self._window,
            f"Save the changes to “{self.name}”{f' in {self.path.name}' if self.path else ''}?",
            Button.Save | Button.Discard | Button.Cancel,
        )
        if answer != Button.Save:
            return answer == Button.Discard
        saves = self._saves
        self.save()
        self.saving.wait()
        return self._saves > saves

    def work_beside(self, path: Path) -> None:
        """The next dialog opens in its folder."""
        self._last_chosen = path

    @property
    def folder(self) -> Path:
        return next((path.parent for path in [self._last_chosen, self.path, *self.recent()] if path), Path.home())

    def _switch_to(self, document: Document) -> None:
        if self.may_discard():
            self._show(document, None)

    def _show(self, document: Document, path: Path | None, lesson: str | None = None) -> None:
        self._lesson = lesson
        self._last_chosen, self._recovered_from = path or self._last_chosen, None
        self.path, self._shipped = path, None if path else _texts(document)
        self._workspace.open(document)
        self.remember()

    def _save_to(self, path: Path) -> None:
        commit_typing(self._window)
        self.saving.wait()
        document = self._workspace.document
        self.saving.start(
            "Saving…",
            partial(write_file, document, path),
            lambda _: self._on_saved(document, path),
            lambda cause: tell(self._window, f"{cause}\nYour work is still open. Save as can put it somewhere else."),
        )
        self.saving.wait(_QUICK_SAVE)

    def _on_saved(self, document: Document, path: Path) -> None:
        is_new, self.path, self._stamp = path != self.path, path, stamp_of(path)
        self._saves += 1
        self.remember()
        self._workspace.mark_saved(document)
        if is_new and (contents := in_document(document)):
            self.say_saved(path, contents)
        if (updates := document.progress.updates) < self._workspace.present.progress.updates:
            self._workspace.message.emit(
                f"Saved as it was at update {updates:,}. The later training is not in the file."
            )

    def show_title(self) -> None:
        file = f" ({self.path.name})" if self.path and self.path.stem != self.name else ""
        name = " ".join(f"{self.name}{file}".split()).replace("[*]", "[*][*]")
        self._window.setWindowTitle(in_order(f"{name}[*] – nnsim"))
        self._window.setWindowModified(self._workspace.modified)
        self.autosave.origin = str(self.path or self._recovered_from or "")
