"""Marking a class's homework."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from nnsim import limits
from nnsim.api.documents import Source, load
from nnsim.api.hand_ins import HandIn, hand_ins
from nnsim.errors import NnsimError
from nnsim.explain import marking
from nnsim.explain.marking import Marked
from nnsim.explain.worked_table import Cell
from nnsim.model.document import Document
from nnsim.model.edits.homework import file_name
from nnsim.model.file.reading import decode
from nnsim.model.file.replacing import replace_file
from nnsim.model.file.writing import encode
from nnsim.text import listed, percent


@dataclass(frozen=True, eq=False)
class Marks:
    master: Document
    files: list[HandIn]
    students: list[Marked]
    most_bytes: int

    @property
    def out_of(self) -> float:
        return sum(page.worth for page in self.master.pages)

    def document(self, place: int) -> Document:
        return decode(self.files[place].read(self.most_bytes), limits.HAND_IN_MEMORY + _memory(self.master))

    def report(self) -> list[dict[str, Any]]:
        return [
            {
                "file": each.file,
                "name": each.student.name,
                "id": str(each.student.id),
                "pages": [] if each.items is None else list(map(each.on_page, range(len(self.master.pages)))),
                "total": each.total,
                "out_of": self.out_of,
                "remarks": each.remarks,
            }
            for each in self.students
        ]

    def table(self) -> Iterator[list[Cell]]:
        count = len(self.master.pages)
        yield ["name", "id", "total", "out of", *(f"page {page + 1}" for page in range(count)), "remarks", "file"]
        for each in self.report():
            total, marks = "" if each["total"] is None else each["total"], each["pages"] or [""] * count
            yield [each["name"], each["id"], total, self.out_of, *marks, " ".join(each["remarks"]), each["file"]]

    def by_question(self) -> Iterator[list[Cell]]:
        yield ["page", "question", "right", "commonest wrong answers"]
        for items in zip(*(each.items or () for each in self.students if each.is_a_students), strict=True):
            wrong = Counter(item.given or "nothing" for item in items if not item.is_right).most_common(3)
            share = percent(sum(item.is_right for item in items) / len(items))
            yield [items[0].page + 1, items[0].what, share, "; ".join(f"{text} ({count})" for text, count in wrong)]

    def save_feedback(self, folder: Path, on_progress: Callable[[float], object] = lambda _: None) -> None:
        """A text file for each student."""
        folder.mkdir(exist_ok=True)
        for place, each in enumerate(self.students):
            on_progress(place / len(self.students))
            if each.items is not None:
                name = file_name(f"{place + 1:03}", each.student.name, each.student.id)
                replace_file(folder / f"{name}.txt", marking.feedback(self.master, each).encode("utf-8-sig", "replace"))


def _memory(master: Document) -> int:
    return 2 * sum(array.nbytes for page in master.pages if page.start for array in page.start.arrays)


def mark(
    master: Source,
    paths: Iterable[str | Path],
    *,
    but: Iterable[Path] = (),
    on_progress: Callable[[float], object] = lambda _: None,
) -> Marks:
    """Marks files, folders and zips against the teacher's copy. In a folder, that copy and `but` are passed over."""
    own, document = [Path(master)] if isinstance(master, str | Path) else [], load(master)
    marking.check_master(document)
    files = hand_ins(map(Path, paths), [*own, *but])
    marks = Marks(document, files, [], limits.HAND_IN_BYTES + 2 * len(encode(document)))
    with threadpool_limits(1, "blas"):
        for place, file in enumerate(files):
            on_progress(place / len(files))
            try:
                marks.students.append(marking.mark(document, marks.document(place), file.name))
            except (NnsimError, MemoryError) as error:
                marks.students.append(Marked(file.name, remarks=[f"It cannot be marked. {error}"[:400]]))
    _remark_on_alike(
        marks.students, lambda each: [each.student.key] * bool(each.student.key), "It has the same id as {}."
    )
    _remark_on_alike(marks.students, lambda each: each.trained.items(), "It has the same trained weights as {}.")
    return marks


def _remark_on_alike(students: list[Marked], keys: Callable[[Marked], Iterable[Hashable]], remark: str) -> None:
    groups = defaultdict[Hashable, list[Marked]](list)
    for each in students:
        for key in keys(each):
            groups[key].append(each)
    for each in students:
        if others := dict.fromkeys(other.file for key in keys(each) for other in groups[key] if other is not each):
            each.remarks.append(remark.format(listed(list(others), 3)))
