"""The options that say how to read a user's data, and the reading itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import click

from nnsim.data.importing import picture_sets, prose
from nnsim.data.importing.containers import read_content
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import DECIMAL_MARKS, ENCODINGS, SEPARATORS, Options
from nnsim.data.importing.plan import Plan, read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.words import Unit
from nnsim.errors import NnsimError, StrayWordError, UnclearDecimalMarkError, require

Command = Callable[..., None]


def _with(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


file_options = _with(
    click.option("--sheet", help="The name of a workbook's sheet."),
    click.option("--separator", type=click.Choice(list(SEPARATORS))),
    click.option("--header/--no-header", default=None, help="Whether a line names the columns."),
    click.option("--encoding", type=click.Choice(list(ENCODINGS))),
    click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="The decimal mark."),
    click.option("--overrule", metavar="GUESS", multiple=True, help="Turn a guess round. `nnsim data` lists them."),
)
learning_options = _with(
    click.option("--target", metavar="COLUMN", multiple=True, help="What to predict: a name, or a number from 1."),
    click.option("--use", metavar="COLUMN", multiple=True, help="Make it an input."),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave it out."),
    click.option("--test-share", type=click.FloatRange(0, 0.9), help="The part that is held out."),
    click.option("--series/--no-series", default=None, help="Predict the target's next value from its earlier ones."),
    click.option("--words-as-gaps", is_flag=True, help="Treat stray words among numbers as gaps."),
    click.option("--text", type=click.Choice(get_args(Unit)), help="Read it as text, to predict the next of these."),
    file_options,
)


@dataclass(frozen=True)
class Reading:
    """What those options say."""

    sheet: str | None = None
    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    overrule: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    test_share: float | None = None
    series: bool | None = None
    words_as_gaps: bool = False
    text: Unit | None = None

    @property
    def options(self) -> Options:
        return Options(self.separator, self.header, self.encoding, self.decimal, self.sheet, frozenset(self.overrule))

    @property
    def is_of_a_table(self) -> bool:
        return replace(self, encoding=None, overrule=(), test_share=None, text=None) != Reading()


def import_file(file: Path, reading: Reading, seed: int = 0) -> tuple[Imported, Plan | None]:
    """And its plan, if it is a table."""
    found, plan = _read(file, reading, seed)
    keys = [guess.key for guess in found.guesses if guess.key]
    for key in reading.overrule:
        require(key in keys, f"--overrule: There is no guess “{key}”. There are: {', '.join(keys) or 'none'}.")
    return found, plan


def _read(file: Path, reading: Reading, seed: int) -> tuple[Imported, Plan | None]:
    options, share = reading.options, {} if reading.test_share is None else {"share": reading.test_share}
    if picture_sets.holds_pictures(file):
        return picture_sets.with_test_share(picture_sets.read_pictures(file, options), seed=seed, **share), None
    content = read_content(file)
    if reading.text:
        text: tuple[str, str] | None = prose.text_in(content, options)
    else:
        text = None if reading.is_of_a_table else prose.prose_in(file, content, options)
    if text:
        return prose.import_text(
            text[0], file.name, reading.text, replace(options, encoding=text[1]), seed=seed, **share
        ), None
    with naming_options():
        plan = _as_chosen(read_plan(content, options), reading)
        return prepare(plan, file.name, seed), plan


def _as_chosen(plan: Plan, reading: Reading) -> Plan:
    plan = replace(plan, words_are_gaps=reading.words_as_gaps, series=reading.series)
    plan = plan if reading.test_share is None else replace(plan, test_share=reading.test_share)
    plan = plan.with_targets([plan.find(name) for name in reading.target]) if reading.target else plan
    for name in reading.use:
        plan = plan.with_role(plan.find(name), "input")
    for name in reading.ignore:
        plan = plan.with_role(plan.find(name), "ignored")
    return plan


@contextmanager
def naming_options() -> Iterator[None]:
    """Where an error calls for a choice, it gains the option that makes it."""
    try:
        yield
    except (UnclearDecimalMarkError, StrayWordError) as error:
        option = "--words-as-gaps" if isinstance(error, StrayWordError) else "--decimal"
        raise NnsimError(f"{str(error).removesuffix('.')} ({option}).") from None
