"""The `nnsim` command."""

import gc
import io
import json
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import click

from nnsim import api, limits
from nnsim.data.importing.grid import read_content
from nnsim.data.importing.images import holds_pictures, read_pictures
from nnsim.data.importing.options import DECIMAL_MARKS, ENCODINGS, SEPARATORS, Options
from nnsim.data.importing.plan import Plan, read_plan
from nnsim.data.importing.prepare import prepare, summary
from nnsim.data.importing.prose import prose_in, read_text
from nnsim.data.preparation import preparation
from nnsim.data.sequence_tables import TEXT_TEST_SHARE, text_table
from nnsim.data.words import Unit
from nnsim.engine.overflow import explain_overflow
from nnsim.errors import DivergedError, NnsimError
from nnsim.explain.worked_table import write_table
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import network_for, network_for_pictures
from nnsim.model.edits.layout import dressed_like
from nnsim.model.file.checks import at
from nnsim.model.file.writing import replace_file
from nnsim.model.lessons import lesson_names, lesson_title
from nnsim.model.settings import require
from nnsim.text import counted, fixed, percent, precise

_EXPORTS = {".onnx": "network", ".py": "network", ".csv": "table", ".tex": "table"} | dict.fromkeys(
    [".svg", ".pdf", ".png", ".gif"], ""
)
COUNT = click.IntRange(min=0)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
page_option = click.option("--page", type=click.IntRange(min=1), default=1, help="The page of a lesson, from 1.")
theme_option = click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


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


def _plan(file: Path, target: str | None, words_as_gaps: bool, series: bool, **options: Any) -> Plan:
    with at(str(file)):
        plan = replace(read_plan(read_content(file), Options(**options)), words_are_gaps=words_as_gaps)
        plan = replace(plan, series=plan.series or series)
        return plan if target is None else plan.with_role(plan.find(target), "target")


class Commands(click.Group):
    """Opens the window when no command is named, and turns our errors into one message."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in self.commands and args[0] not in ("--help", "--version")):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NnsimError as error:
            click.echo(f"nnsim: {error}", err=True)
            ctx.exit(1 if isinstance(error, DivergedError) else 2)


@click.group(cls=Commands, subcommand_metavar="[SOURCE | COMMAND ...]")
@click.version_option(package_name="nnsim")
def main() -> None:
    """Build neural networks by dragging, train them, and watch them learn.

    With no command, opens the window. SOURCE is a .nnsim file or a lesson's name.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # names such as x₁ are not in Windows' code pages


@main.command("open", hidden=True)
@click.argument("source", required=False)
@click.option("--page", type=click.IntRange(min=1), help="The page of a lesson, from 1.")
def open_window(source: str | None, page: int | None) -> None:
    """Open the window."""
    from nnsim.gui.display import require_display

    gc.disable()  # it would only slow the imports. The window collects from a timer.
    document = api.load(source, page) if source else None
    require_display()
    from nnsim.gui.app import run

    run(source, document)


@main.command()
def lessons() -> None:
    """List the lessons."""
    width = max(map(len, lesson_names()))
    for name in lesson_names():
        click.echo(f"{name:{width}}  {lesson_title(name)}")


@main.command()
@click.argument("source", required=False)
@click.option(
    "--data", "file", type=click.Path(path_type=Path), help="A table, a text or a folder of images to fit a network to."
)
@reading_options
@click.option(
    "--text", "unit", type=click.Choice(get_args(Unit)), help="Read --data as text, to predict the next of these."
)
@click.option("--epochs", type=COUNT, help="Train this many more epochs.")
@click.option("--updates", type=COUNT, help="Train this many more updates.")
@click.option("--seed", type=COUNT, help="Start again with new weights from this seed.")
@click.option("-o", "--output", type=OUTPUT, help="Save the trained document here.")
@page_option
@json_option
def train(
    source: str | None,
    page: int,
    file: Path | None,
    epochs: int | None,
    updates: int | None,
    seed: int | None,
    output: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Train, by default up to the document's epochs."""
    require((source is None) != (file is None), "Give either a document or --data FILE.")
    require(
        file or all(value in (None, False) for value in reading.values()), "Options for reading a table need --data."
    )
    require((seed or 0) <= limits.SEED, f"The seed must be from 0 to {limits.SEED}.")
    _require_folder(output)
    require(not (file and output and output.resolve() == file.resolve()), f"{output}: That would overwrite the data.")
    from tqdm import tqdm

    source = source or str(file)
    document = _network_for(file, seed or 0, reading) if file else api.load(source, page)
    with at(source), tqdm(unit=" updates", leave=False, delay=0.2, file=sys.stderr) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        result = api.train(document, epochs=epochs, updates=updates, seed=seed, on_progress=show)
    if output:
        api.save(result.document, output)
    click.echo(json.dumps(result.report()) if as_json else _summary(result))
    if result.status == "diverged":
        click.echo(f"nnsim: {source}: {explain_overflow(result.document).message}", err=True)
        sys.exit(1)


def _network_for(file: Path, seed: int, reading: dict[str, Any]) -> Document:
    if holds_pictures(file):
        with at(str(file)):
            table, found = read_pictures(file, seed)
        click.echo(found, err=True)
        return network_for_pictures(table, file.name, seed)
    unit = reading.pop("unit")
    with at(str(file)):
        text = read_text(file) if unit else None if any(reading.values()) else prose_in(file)
        if text is not None:
            table = replace(text_table(text, unit or "word", TEXT_TEST_SHARE), label=file.name)
            click.echo(f"Target: the {table.target_names[0]}. Preparation: {'; '.join(preparation(table))}.", err=True)
            return network_for(table, file.stem, seed)
    plan = _plan(file, **reading)
    with at(str(file)):
        table = prepare(plan, file.name, seed)
    guess = " (a guess: choose another with --target)" if plan.guessed else ""
    click.echo(
        f"Target: {table.target_names[0]}{guess}. Preparation: {'; '.join(preparation(table)) or 'none'}.", err=True
    )
    return network_for(table, file.stem, seed)


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@reading_options
@json_option
def data(file: Path, as_json: bool, **reading: Any) -> None:
    """Show how a table of data is read."""
    plan = _plan(file, **reading)
    with at(str(file)):
        found = summary(plan)
    if as_json:
        click.echo(json.dumps(found))
        return
    click.echo(
        "; ".join([f"{counted(found['rows'], 'row')}, {counted(len(plan.columns), 'column')}", *plan.grid.notes])
    )
    width = max(map(len, found["columns"]))
    for name, use in zip(found["columns"], plan.uses, strict=True):
        remarks = [use.reason, counted(found["missing"][name], "gap") if name in found["missing"] else ""]
        click.echo(f"  {name:{width}}  {use.kind:8}  {use.role:7}  {', '.join(filter(None, remarks))}".rstrip())
    classes = ", ".join(f"{label} ({count:,})" for label, count in (found["classes"] or {}).items())
    click.echo(
        f"Target: {found['target']}{' (a guess)' * plan.guessed}, for {found['task']}{': ' * bool(classes)}{classes}"
    )


def _require_folder(output: Path | None) -> None:
    """Finds a mistyped folder before the work, not after it."""
    if output:
        require(output.parent.is_dir(), f"{output}: Cannot save it: there is no folder {output.parent}.")


def _summary(result: api.Result) -> str:
    ending = {
        "limit": "Stopped at the limit",
        "converged": "Converged",
        "diverged": "Diverged",
        "not_separable": "No weights can get every example right. Stopped",
    }[result.status]
    counts = f"{counted(result.epochs, 'epoch')} ({counted(result.updates, 'update')})"
    lines = [f"{ending} after {counts}, in {result.seconds:.2f} s."]
    for name, loss, accuracy in (
        ("Training", result.train_loss, result.train_accuracy),
        ("Test", result.test_loss, result.test_accuracy),
    ):
        if loss is not None:
            right = "" if accuracy is None else f", {percent(accuracy)} right"
            lines.append(f"{name} loss {fixed(loss, 6)}{right}")
    return "\n".join(lines)


@main.command()
@click.argument("source")
@click.option("--input", "example", required=True, help="Values with commas, a sentence, or an image's path.")
@page_option
@json_option
def predict(source: str, page: int, example: str, as_json: bool) -> None:
    """Compute the outputs for one example."""
    document = api.load(source, page)
    with at(source):
        prediction = api.predict(document, example)
    if as_json:
        click.echo(json.dumps(asdict(prediction)))
        return
    table, pairs = document.data.table, list(zip(document.neurons("output"), prediction.outputs, strict=True))
    for neuron, value in sorted(pairs, key=lambda pair: -pair[1])[: 0 if table.image else 5] if table.speaks else pairs:
        click.echo(f"{neuron.name} = {precise(value)}")
    if prediction.label is not None:
        name = "Class" if not table.speaks else "Caption" if table.image else table.target_names[0].capitalize()
        click.echo(f"{name}: {prediction.label}")


@main.command()
@click.argument("source")
@click.option("--updates", type=COUNT, help="How many updates to show. By default, the run's first 100.")
@page_option
def trace(source: str, page: int, updates: int | None) -> None:
    """Print the worked table as CSV."""
    document = api.load(source, page)
    with at(source):
        write_table(api.trace(document, updates=updates), sys.stdout)


@main.command()
@click.argument("source")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The PNG file to write.")
@click.option("--size", default="1366x768", show_default=True, help="Width and height in pixels.")
@click.option("--epochs", type=COUNT, default=0, help="Train this many epochs first.")
@click.option("--steps", type=COUNT, default=0, help="Then press Step this many times.")
@click.option("--present", is_flag=True, help="In presenter mode.")
@theme_option
@page_option
def render(source: str, output: Path, size: str, epochs: int, steps: int, present: bool, theme: str, page: int) -> None:
    """Save a picture of the window. Needs no display."""
    match = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", size.lower())
    if not match:
        raise NnsimError(f"--size: “{size}” should be a width and a height, such as 1366x768.")
    require(output.suffix.lower() == ".png", f"{output}: The picture's name should end in .png.")
    _require_folder(output)
    document = api.load(source, page)
    from nnsim.gui.display import use_no_display

    use_no_display()
    from nnsim.gui.headless import render_window
    from nnsim.gui.theme import Look

    with at(source):
        look = Look(dark=theme == "dark", presenting=present, screen=(int(match[1]), int(match[2])))
        picture = render_window(_trained(document, epochs), look.screen, steps, look)
    replace_file(output, picture)


def _trained(document: Document, epochs: int) -> Document:
    return dressed_like(api.train(document, epochs=epochs).document, document) if epochs else document


@main.command()
@click.argument("source")
@click.option("-o", "--output", type=OUTPUT, required=True, help="Its extension picks the format.")
@click.option("--what", metavar="VIEW", help="network, plot, a tab such as loss, table, worksheet or answers.")
@click.option("--epochs", type=COUNT, default=0, help="Train this many epochs first.")
@click.option("--updates", type=COUNT, help="How many updates a table shows.")
@theme_option
@page_option
def export(
    source: str, output: Path, what: str | None, epochs: int, updates: int | None, theme: str, page: int
) -> None:
    """Save the network, a plot, the worked table, a worksheet or a film. Needs no display."""
    suffix = output.suffix.lower()
    require(suffix in _EXPORTS, f"{output}: The name should end in one of {', '.join(_EXPORTS)}.")
    only = _EXPORTS[suffix]
    require(not only or what in (None, only), f"--what: A {suffix} file holds the {only}, not “{what}”.")
    _require_folder(output)
    document = api.load(source, page)
    with at(source):
        document = _trained(document, epochs)
        if only == "table":
            content = api.table_file(document, api.table_rows(document, updates), suffix)
        elif only:
            content = api.model_file(document, suffix)
        else:
            from nnsim.gui.display import use_no_display

            use_no_display()
            from nnsim.gui.headless import export_picture
            from nnsim.gui.theme import Look

            content = export_picture(document, what or "network", suffix, Look(dark=theme == "dark"))
    replace_file(output, content)
