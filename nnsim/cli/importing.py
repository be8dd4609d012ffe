"""The options that say how to read a user's data, and the network that is fitted to it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from nnsim.data.importing.grid import read_content
from nnsim.data.importing.images import holds_pictures, read_pictures
from nnsim.data.importing.options import DECIMAL_MARKS, ENCODINGS, SEPARATORS, Options
from nnsim.data.importing.plan import Plan, read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.importing.prose import prose_in, read_text
from nnsim.data.preparation import preparation
from nnsim.data.sequence_tables import TEXT_TEST_SHARE, text_table
from nnsim.data.words import Unit
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import network_for, network_for_pictures


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--series", is_flag=True, help="Predict the target's next value from its earlier ones."),
        click.option("--words-as-gaps", is_flag=True, help="Treat stray words among numbers as gaps."),
        click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="The decimal mark."),
        click.option("--encoding", type=click.Choice(ENCODINGS)),
        click.option("--header/--no-header", default=None, help="Whether a line names the columns."),
        click.option("--separator", type=click.Choice(list(SEPARATORS))),
        click.option("--sheet", help="The name of a workbook's sheet."),
        click.option("--target", metavar="COLUMN", help="What to predict: a name, or a number from 1."),
    ):
        command = option(command)
    return command


def any_given(reading: dict[str, Any]) -> bool:
    """Of all the options, only --no-header is false when it is given."""
    return any(reading.values()) or reading["header"] is False


def plan_for(file: Path, target: str | None, words_as_gaps: bool, series: bool, **options: Any) -> Plan:
    plan = read_plan(read_content(file), Options(**options))
    plan = replace(plan, words_are_gaps=words_as_gaps, series=plan.series or series)
    return plan if target is None else plan.with_role(plan.find(target), "target")


def network_for_file(file: Path, seed: int, unit: Unit | None, reading: dict[str, Any]) -> tuple[Document, str]:
    """And a line that says what was found. An option for reading a table shows that the file is one."""
    if holds_pictures(file):
        table, found = read_pictures(file, seed)
        return network_for_pictures(table, file.name, seed), found
    text = read_text(file) if unit else None if any_given(reading) else prose_in(file)
    if text is None:
        plan = plan_for(file, **reading)
        table = prepare(plan, file.name, seed)
        target = table.target_names[0] + (" (a guess: choose another with --target)" if plan.guessed else "")
    else:
        table = replace(text_table(text, unit or "word", TEXT_TEST_SHARE), label=file.name)
        target = f"the {table.target_names[0]}"
    found = f"Target: {target}. Preparation: {'; '.join(preparation(table)) or 'none'}."
    return network_for(table, file.stem, seed), found
