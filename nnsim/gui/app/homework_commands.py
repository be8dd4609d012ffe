"""The commands of Lessons › Homework."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from nnsim import api
from nnsim.errors import NnsimError, require
from nnsim.explain.marking import check_master
from nnsim.explain.questions import answers, askable
from nnsim.gui.lessons.homework_bar import HomeworkBar
from nnsim.gui.lessons.marks_dialog import MarksDialog
from nnsim.gui.storage.files import Button, Files, tell
from nnsim.gui.widgets.basic import commit_typing, literal
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits import homework, pages
from nnsim.model.edits.layout import set_view
from nnsim.model.flat import flat_values
from nnsim.model.settings import Question
from nnsim.text import listed


class Homework:
    def __init__(
        self, window: QWidget, workspace: Workspace, files: Files, bar: HomeworkBar, show: Callable[[Document], object]
    ) -> None:
        """`show` opens a document in a window of its own."""
        self._window, self._workspace, self._files, self._bar, self._show = window, workspace, files, bar, show
        self.menu = QMenu(window)
        self.dialog: MarksDialog | None = None

    def offer_questions(self) -> None:
        document, working = self._workspace.document, self._workspace.working
        if document.student:
            return
        found = askable(working, pages.start_of(document.pages, document.page)) if working and document.pages else []
        self.menu.clear()
        for question in found:
            self.menu.addAction(literal(f"Ask for {question}"), partial(self._ask, question))
        if found:
            self.menu.popup(QCursor.pos())
        elif not document.pages:
            self._workspace.message.emit("A question belongs to a page. Add one from the Lessons menu first.")
        else:
            if document.step_by == "epoch":
                self._workspace.apply("Change step size", partial(set_view, step_by="calculation"))
            self._workspace.message.emit(
                "Press → until the working has an output, a loss, a δ or a new weight. Then ask again."
            )

    def _ask(self, question: Question) -> None:
        working = self._workspace.working

        def edit(document: Document) -> Document:
            (answer,) = answers(pages.start_of(document.pages, document.page), [question])
            require(
                working
                and working.trace
                and flat_values(answer.trace.after).tolist() == flat_values(working.trace.after).tolist(),
                "This is not the run that the page begins with. Choose “Make this page begin like this” first.",
            )
            return homework.add_question(document, question)

        self._workspace.apply("Ask a question", edit)

    def _with_hand_out(self, use: Callable[[Document], object]) -> None:
        commit_typing(self._window)
        try:
            check_master(self._workspace.document)
            use(homework.handed_out(self._workspace.document))
        except NnsimError as error:
            tell(self._window, str(error))

    def try_it(self) -> None:
        self._with_hand_out(self._show)

    def hand_out(self) -> None:
        name = homework.file_name(self._files.name, "to do") + ".nnsim"
        self._with_hand_out(partial(self._files.save_copy, "Save the homework to hand out", name))

    def hand_in(self) -> None:
        commit_typing(self._window)
        self._workspace.interrupted.emit()
        try:
            document = homework.handed_in(self._workspace.document)
        except NnsimError as error:
            tell(self._window, str(error))
            return
        left = f"There is still work to do on page {listed(list(map(str, self._bar.unfinished())), 12)}."
        labels = {Button.Save: "Hand in anyway", Button.Cancel: "Go back"}
        if document.student and (
            not self._bar.unfinished() or tell(self._window, left, Button.Save | Button.Cancel, labels) == Button.Save
        ):
            name = homework.file_name(document.title, document.student.name, document.student.id)
            self._files.save_copy("Hand in", f"{name}.nnsim", document)

    def takes(self, path: Path) -> bool:
        """Whether a dropped folder or zip holds hand-ins for the open homework."""
        if self._workspace.document.student or not homework.is_homework(self._workspace.document):
            return False
        if path.is_dir():
            return any(path.glob("*.nnsim")) or any(path.glob("*/*.nnsim"))
        try:
            with zipfile.ZipFile(path) as archive:
                return any(".nnsim" in name.lower() for name in archive.namelist())
        except (OSError, zipfile.BadZipFile):
            return False

    def choose_files(self) -> None:
        if not homework.is_homework(self._workspace.document):
            tell(self._window, "First open your own copy of the homework, which has the goals and the questions.")
            return
        kinds = "Hand-ins and zips (*.nnsim *.zip);;All files (*)"
        self.mark(
            list(
                map(Path, QFileDialog.getOpenFileNames(self._window, "What to mark", str(self._files.folder), kinds)[0])
            )
        )

    def mark(self, paths: list[Path]) -> None:
        master, own = self._workspace.document, [self._files.path] if self._files.path else []
        if paths:
            self._workspace.interrupted.emit()
            self._files.job.start(
                "Marking…",
                lambda progress: api.mark(master, paths, but=own, on_progress=progress),
                self._show_marks,
                partial(tell, self._window),
            )

    def _show_marks(self, marks: api.Marks) -> None:
        if self.dialog:
            self.dialog.deleteLater()
        self.dialog = MarksDialog(self._window, marks, self._files, self._show)
        self.dialog.show()
