"""The `nnsim` command."""

import io
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from nnsim import api
from nnsim.engine.overflow import explain_overflow
from nnsim.errors import DivergedError, NnsimError
from nnsim.explain.worked_table import write_table
from nnsim.model.file.checks import at
from nnsim.model.lessons import lesson_names, read_lesson
from nnsim.model.settings import require
from nnsim.text import counted, fixed, percent, precise

COUNT = click.IntRange(min=0)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class Commands(click.Group):
    """Opens the window when no command is named, and turns our errors into one message."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in self.commands and not args[0].startswith("-")):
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
def open_window(source: str | None) -> None:
    """Open the window."""
    from nnsim.gui.display import require_display

    document = api.load(source) if source else None
    require_display()
    from nnsim.gui.app import run

    sys.exit(run(source, document))


@main.command()
def lessons() -> None:
    """List the lessons."""
    width = max(map(len, lesson_names()))
    for name in lesson_names():
        click.echo(f"{name:{width}}  {read_lesson(name).title}")


@main.command()
@click.argument("source")
@click.option("--epochs", type=COUNT, help="Train this many more epochs.")
@click.option("--updates", type=COUNT, help="Train this many more updates.")
@click.option("--seed", type=COUNT, help="Start again with new weights from this seed.")
@click.option("-o", "--output", type=OUTPUT, help="Save the trained document here.")
@json_option
def train(
    source: str, epochs: int | None, updates: int | None, seed: int | None, output: Path | None, as_json: bool
) -> None:
    """Train, by default up to the document's epochs."""
    document = api.load(source)
    _require_folder(output)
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
@click.option("--input", "example", required=True, help="Numbers with commas, in the data's own units.")
@json_option
def predict(source: str, example: str, as_json: bool) -> None:
    """Compute the outputs for one example."""
    document = api.load(source)
    with at(source):
        prediction = api.predict(document, example)
    if as_json:
        click.echo(json.dumps(asdict(prediction)))
        return
    for neuron, value in zip(document.neurons("output"), prediction.outputs, strict=True):
        click.echo(f"{neuron.name} = {precise(value)}")
    if prediction.label is not None:
        click.echo(f"Class: {prediction.label}")


@main.command()
@click.argument("source")
@click.option("--updates", type=COUNT, help="How many updates to show. By default, the run's first 100.")
def trace(source: str, updates: int | None) -> None:
    """Print the worked table as CSV."""
    document = api.load(source)
    with at(source):
        write_table(api.trace(document, updates=updates), sys.stdout)


@main.command()
@click.argument("source")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The PNG file to write.")
@click.option("--size", default="1366x768", show_default=True, help="Width and height in pixels.")
@click.option("--epochs", type=COUNT, default=0, help="Train this many epochs first.")
@click.option("--steps", type=COUNT, default=0, help="Then press Step this many times.")
def render(source: str, output: Path, size: str, epochs: int, steps: int) -> None:
    """Save a picture of the window. Needs no display."""
    match = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", size.lower())
    if not match:
        raise NnsimError(f"--size: “{size}” should be a width and a height, such as 1366x768.")
    require(output.suffix.lower() == ".png", f"{output}: The picture's name should end in .png.")
    _require_folder(output)
    document = api.load(source)
    if epochs:
        with at(source):
            document = api.train(document, epochs=epochs).document
    from nnsim.gui.display import use_no_display

    use_no_display()
    from nnsim.gui.app import render_window

    render_window(source, document, (int(match[1]), int(match[2])), steps, output)
