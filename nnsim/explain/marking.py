"""Marking one hand-in against the teacher's copy. Only its networks and its answers are believed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from nnsim.data.fingerprints import fingerprints
from nnsim.engine.network import Network
from nnsim.engine.scores import Scorer, finish
from nnsim.engine.survey import can_score
from nnsim.engine.trace import Trace
from nnsim.errors import NnsimError
from nnsim.explain.goals import conditions
from nnsim.explain.guesses import is_close
from nnsim.explain.questions import answers, starts_for
from nnsim.explain.working import Working
from nnsim.maths import Array
from nnsim.maths.equations import written
from nnsim.model.document import Document, Page
from nnsim.model.edits import homework, pages
from nnsim.model.edits.weights import set_training
from nnsim.model.file.checks import at
from nnsim.model.flat import flat_values
from nnsim.model.settings import Student
from nnsim.text import listed, precise, trimmed

_MOST_STEPS = 60  # of the working, in feedback


@dataclass(frozen=True)
class Item:
    """A goal or a question, as one student did it."""

    page: int  # from 0
    what: str
    marks: float
    worth: float
    is_right: bool
    given: str  # the answer, or what the goal lacked


@dataclass
class Marked:
    file: str
    student: Student = field(default_factory=Student)
    items: list[Item] | None = None  # None if it could not be read
    remarks: list[str] = field(default_factory=list)
    trained: dict[int, int] = field(default_factory=dict)  # by page, what tells its trained weights from others

    @property
    def total(self) -> float | None:
        return None if self.items is None else sum(item.marks for item in self.items)

    @property
    def is_a_students(self) -> bool:
        """As against a file that could not be read, or the blank hand-out."""
        return self.items is not None and self.student != Student()

    def on_page(self, page: int) -> float:
        return sum(item.marks for item in self.items or () if item.page == page)


def check_master(master: Document) -> None:
    """A fault in the teacher's copy is told before anyone is marked."""
    if not homework.is_homework(master):
        raise NnsimError("The teacher's copy has no goals or questions.")
    for index, page in enumerate(master.pages):
        with at(f"page {index + 1}"):
            answers(pages.start_of(master.pages, index), page.questions)
    starts_for(master.pages, Student(id="1"))


def work_on(lesson: tuple[Page, ...], index: int) -> Document:
    return lesson[pages.owner(lesson, index)].work or pages.start_of(lesson, index)


def _saw_held_rows(work: Document, start: Document) -> bool:
    def prints(document: Document) -> Array:
        return fingerprints(document.data.table)

    own = start.data.table
    held = np.setdiff1d(prints(start)[~own.training], prints(start)[own.training])
    return bool(
        np.isin(held, prints(work)[work.data.table.training]).any()
        or (work.data.past and np.isin(held, work.data.past.rows).any())
    )


def lacking(lesson: tuple[Page, ...], index: int, work: Document) -> list[str]:
    """What `work` lacks of that page's goal, scored afresh on the page's own data and by its own loss."""
    page, start = lesson[index], pages.start_of(lesson, index)
    assert page.goal
    if broken := sorted(homework.changed(start, work).intersection(page.fixed) - {"data"}):
        return [f"the {listed(list(broken))} left as they were set"]
    if page.goal.on != "training" and _saw_held_rows(work, start):
        return ["training without the rows that are held out"]
    work = replace(work, data=start.data, pages=lesson, page=index, student=None)
    work = set_training(work, loss=start.training.loss, rule=start.training.rule)
    if not can_score(work):
        return ["a network that fits the page's own data"]
    with np.errstate(all="ignore"):
        return [each.text for each in conditions(work, *finish(Scorer(work).scores(Network(work)))) if not each.met]


def _is_right(typed: str, value: float, decimals: int) -> bool:
    try:
        return is_close(typed, value, decimals)
    except NnsimError:
        return False


def mark(master: Document, hand_in: Document, file: str) -> Marked:
    student, theirs = hand_in.student or Student(), pages.with_work_put_away(hand_in) if hand_in.pages else ()
    lesson, items = starts_for(master.pages, student), list[Item]()
    marked = Marked(file, student, items, list(_doubts(master, hand_in)))
    for index, page in enumerate(lesson):
        start, typed = pages.start_of(lesson, index), theirs[index].answers if index < len(theirs) else ()
        for place, (question, answer) in enumerate(zip(page.questions, answers(start, page.questions), strict=True)):
            given = "".join(typed[place : place + 1]).strip()
            right = _is_right(given, answer.value, start.view.decimals)
            items.append(Item(index, str(question), question.marks * right, question.marks, right, given))
        if page.goal:
            work = work_on(theirs, index) if index < len(theirs) else None
            lacks = lacking(lesson, index, work) if work else ["this page"]
            items.append(
                Item(
                    index,
                    "the goal",
                    page.goal.marks * (not lacks),
                    page.goal.marks,
                    not lacks,
                    "needs " + "; ".join(lacks),
                )
            )
            marked.remarks += [f"Page {index + 1}: {text}" for text in _of_goal(page, start, work, lacks)]
            if work and work.progress.updates > start.progress.updates:
                marked.trained[index] = hash(flat_values(work).tobytes())
    return marked


def _of_goal(page: Page, start: Document, work: Document | None, lacks: list[str]) -> Iterator[str]:
    if work and "data" in homework.changed(start, work):
        yield "its data was changed, so it is scored on the teacher's."
    if page.goal and not lacks and (page.goal.epochs is not None or page.goal.after):
        yield "a file cannot prove the epochs used, or that weights were set by hand."


def _doubts(master: Document, hand_in: Document) -> Iterator[str]:
    student = hand_in.student or Student()
    if missing := [what for what, given in (("name", student.name.strip()), ("id", student.key)) if not given]:
        yield f"It has no {listed(missing, last='or')}."
    pairs = list(zip(master.pages, hand_in.pages, strict=False))
    alike = sum(own.text == other.text for own, other in pairs)
    if hand_in.title != master.title or len(hand_in.pages) != len(master.pages) or 2 * alike < len(pairs):
        yield f"It seems to be for other homework: “{hand_in.title[:80]}”, of {len(hand_in.pages)} pages."
    elif any((own.goal, own.questions) != (other.goal, other.questions) for own, other in pairs):
        yield "Its goals or questions differ from the teacher's, which are used."


def feedback(master: Document, marked: Marked) -> str:
    """Plain text, with the right working of each update that has a wrong answer."""
    lesson, worth = starts_for(master.pages, marked.student), sum(page.worth for page in master.pages)
    lines = [
        master.title,
        f"{marked.student.name} {marked.student.id}",
        f"{precise(marked.total or 0)} of {precise(worth)}",
    ]
    for index, page in enumerate(lesson if marked.items else ()):
        start, items = pages.start_of(lesson, index), [item for item in marked.items or () if item.page == index]
        lines += [f"\nPage {index + 1}"] * bool(items)
        wrong: dict[tuple[int, int], Trace] = {}
        for item, question, answer in zip(items, page.questions, answers(start, page.questions), strict=False):
            verdict = "Right." if item.is_right else f"You gave {item.given or 'no answer'}."
            lines.append(f"  {item.what} is {trimmed(answer.value, start.view.decimals)}. {verdict}")
            wrong |= {} if item.is_right else {(question.update, question.example): answer.trace}
        for item in items[len(page.questions) :]:
            lines.append("  The goal is met." if item.is_right else f"  The goal still {item.given}.")
        for (update, example), trace in wrong.items():
            lines += [f"\n  The working of update {update:,}", *_written(Working.of_update(trace, start, example - 1))]
    return "\n".join([*lines, ""])


def _written(working: Working) -> Iterator[str]:
    decimals = working.numbers.document.view.decimals
    for step in working.steps[:_MOST_STEPS]:
        yield f"  {step.sentence}"
        for each in step.equations:
            yield "      " + " = ".join(
                filter(None, [each.formula, *(written(part, decimals) for part in (each.terms, each.result))])
            )
