"""The `nnsim` command."""

import gc
import io
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from nnsim import api, limits
from nnsim.api.sweeping import Sweep
from nnsim.cli import reports
from nnsim.cli.importing import file_options, learning_options
from nnsim.cli.keeping import save_run, stopping_gently
from nnsim.cli.marking import mark
from nnsim.cli.predicting import predict_file
from nnsim.cli.streams import errors_are_read, prepare_streams
from nnsim.cli.sweeping import parse_vary, run_sweep
from nnsim.data.importing.reading import Reading, import_file
from nnsim.engine.overflow import explain_overflow
from nnsim.engine.scores import finish
from nnsim.errors import DivergedError, NnsimError, require
from nnsim.explain.contents import in_export
from nnsim.explain.worked_table import write_table
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.edits.layout import with_view_of
from nnsim.model.file.checks import at
from nnsim.model.file.replacing import is_same_file, replace_file, require_writable, stamp_of
from nnsim.model.lessons import lesson_names, lesson_title
from nnsim.text import listed

# The one thing that each kind of file can hold. A picture can be of any view.
_EXPORTS = {".onnx": "network", ".py": "network", ".csv": "table", ".tex": "table"}
_EXPORTS |= dict.fromkeys([".svg", ".pdf", ".png", ".gif"], "")
COUNT = click.IntRange(min=0)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
page_option = click.option("--page", type=click.IntRange(min=1), default=1, help="The page of a lesson, from 1.")
theme_option = click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class Commands(click.Group):
    """Opens the window when no command is named, and turns our errors into one message."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        # Windows leaves * to the program. Only `mark` takes many files, and elsewhere “work[1].nnsim” is no pattern.
        options["windows_expand_args"] = sys.argv[1:2] == ["mark"]
        return super().main(*arguments, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in self.commands and args[0] not in ("--help", "--version")):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # now, while a failure can still be told
        except NnsimError as error:
            click.echo(f"nnsim: {error}", err=True)
            ctx.exit(1 if isinstance(error, DivergedError) else 2)
        except BrokenPipeError:
            raise  # which click takes for the end of `| head`
        except OSError as error:
            sys.stdout = io.StringIO()  # or Python would try the rest again on its way out
            click.echo(f"nnsim: {error.filename or 'Cannot write the output'}: {error.strerror}.", err=True)
            ctx.exit(2)
        except MemoryError:
            click.echo("nnsim: There is not enough memory for that.", err=True)
            ctx.exit(2)
        return result


@click.group(cls=Commands, subcommand_metavar="[SOURCE | COMMAND ...]")
@click.version_option(package_name="nnsim")
def main() -> None:
    """Build neural networks by dragging, train them, and watch them learn.

    With no command, opens the window. SOURCE is a .nnsim file or a lesson's name.
    """


main.add_command(mark)


@main.command("open", hidden=True)
@click.argument("source", required=False)
@click.option("--page", type=click.IntRange(min=1), help="The page of a lesson, from 1.")
def open_window(source: str | None, page: int | None) -> None:
    """Open the window."""
    from nnsim.gui.app.display import has_display, require_display

    gc.disable()  # it would only slow the imports. The window collects from a timer.
    document, dropped = None, None
    try:
        document = api.load(source, page) if source else None
    except NnsimError:
        if errors_are_read() or not has_display():
            raise
        source, dropped = None, Path(str(source))
    require_display()
    from nnsim.gui.app.start import run

    run(None if source == "-" else source, document, dropped)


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
@learning_options
@click.option("--network", type=click.Choice(["counting", "recurrent"]), help="For labelled sentences.")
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
    network: str | None,
    epochs: int | None,
    updates: int | None,
    seed: int | None,
    output: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Train, by default up to the document's epochs."""
    require((source is None) != (file is None), "Give either a document or --data FILE.")
    require(file or not (network or Reading(**reading) != Reading()), "Options for reading data need --data.")
    require((seed or 0) <= limits.SEED, f"The seed must be from 0 to {limits.SEED}.")
    if output:
        require_writable(output)
    require(not (file and output and is_same_file(output, file)), f"{output}: That would overwrite the data.")
    from tqdm import tqdm

    source, stamp = source or str(file), stamp_of(output) if output else None
    if file:
        with at(source):
            found, plan = import_file(file, Reading(**reading), seed or 0)
            document = network_for(
                found.table, file.stem, seed or 0, counting=None if network is None else network == "counting"
            )
        target = listed(list(found.table.target_names)) + (
            " (a guess: choose another with --target)" if plan and plan.guessed else ""
        )
        click.echo("\n".join([f"Target: {target}.", *reports.of_preparation(found)]), err=True)
    else:
        document = api.load(source, page)
    with stopping_gently() as should_stop:
        with at(source), tqdm(unit=" updates", leave=False, delay=0.2, file=sys.stderr) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            result = api.train(
                document, epochs=epochs, updates=updates, seed=seed, on_progress=show, should_stop=should_stop
            )
        if output:
            save_run(result.document, output, stamp)
    click.echo(json.dumps(result.report()) if as_json else "\n".join(reports.of_run(result)))
    if result.status == "diverged":
        click.echo(f"nnsim: {source}: {finish(explain_overflow(result.document)).message}", err=True)
        sys.exit(1)
    if result.status == "interrupted":
        sys.exit(130)


@main.command()
@click.argument("source")
@click.option(
    "--vary", metavar="KEY=A,B,…", multiple=True, help="A training setting, or LAYER.size, .activation or .dropout."
)
@click.option("--seeds", type=click.IntRange(min=1), default=1, help="How many seeds each combination is trained from.")
@click.option("--epochs", type=COUNT, help="How long each trains. By default, the document's epochs.")
@click.option("-o", "--output", type=OUTPUT, help="Save the runs here, as CSV.")
@page_option
@json_option
def sweep(
    source: str, vary: tuple[str, ...], seeds: int, epochs: int | None, output: Path | None, page: int, as_json: bool
) -> None:
    """Train every combination of some settings, on all the cores."""
    if output:
        require_writable(output)
        require(not is_same_file(output, Path(source)), f"{output}: That would overwrite the document.")
    values, document = parse_vary(vary), api.load(source, page)
    with at(source):
        planned = Sweep(document, values, seeds, epochs)
    run_sweep(planned, output, as_json=as_json)


@main.command()
@click.argument("source")
@click.option("--ms", type=float, required=True, help="How many more milliseconds to run.")
@click.option("-o", "--output", type=OUTPUT, help="Save the document here, as it then stands.")
@page_option
@json_option
def simulate(source: str, ms: float, output: Path | None, page: int, as_json: bool) -> None:
    """Run spiking neurons."""
    if output:
        require_writable(output)
    document, stamp = api.load(source, page), stamp_of(output) if output else None
    with at(source):
        result = api.simulate(document, ms)
    if output:
        save_run(result.document, output, stamp)
    click.echo(json.dumps({"spikes": result.spikes}) if as_json else "\n".join(reports.of_spikes(result.spikes)))


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
@learning_options
@json_option
def data(file: Path, as_json: bool, **reading: Any) -> None:
    """Show how a table, a text or a folder of images is read."""
    with at(str(file)):
        found, plan = import_file(file, Reading(**reading))
    click.echo(json.dumps(found.summary()) if as_json else "\n".join(reports.of_data(found, plan)))


@main.command()
@click.argument("source")
@click.option("--input", "example", help="Values with commas, a sentence, or an image's path.")
@click.option("--data", "file", type=click.Path(path_type=Path), help="A table or a folder of images to predict.")
@click.option("-o", "--output", type=OUTPUT, help="Save the predictions for --data here, as CSV.")
@file_options
@page_option
@json_option
def predict(
    source: str, page: int, example: str | None, file: Path | None, output: Path | None, as_json: bool, **reading: Any
) -> None:
    """Compute the outputs for one example, or for every row of a file."""
    require((example is None) != (file is None), "Give either --input or --data.")
    require(file or not (output or Reading(**reading) != Reading()), "That option needs --data.")
    document = api.load(source, page)
    if file:
        predict_file(document, source, file, Reading(**reading), output, as_json=as_json)
        return
    with at(source):
        prediction = api.predict(document, example or "")
    click.echo(json.dumps(asdict(prediction)) if as_json else "\n".join(reports.of_prediction(document, prediction)))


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
    require_writable(output)
    document = api.load(source, page)
    from nnsim.gui.app.display import use_no_display

    use_no_display()
    from nnsim.gui.app.headless import render_window
    from nnsim.gui.look.theme import Look

    with at(source):
        look = Look(dark=theme == "dark", presenting=present, screen=(int(match[1]), int(match[2])))
        picture = render_window(_trained(document, epochs), look.screen, steps, look)
    replace_file(output, picture)


def _trained(document: Document, epochs: int) -> Document:
    if not epochs:
        return document
    result = api.train(document, epochs=epochs)
    if result.status == "diverged":
        raise DivergedError(finish(explain_overflow(result.document)).message)
    return with_view_of(result.document, document)


@main.command()
@click.argument("source")
@click.option("-o", "--output", type=OUTPUT, required=True, help="Its extension picks the format.")
@click.option(
    "--what", metavar="VIEW", help="network, plot, a tab such as loss, table, working, slides, worksheet or answers."
)
@click.option("--epochs", type=COUNT, default=0, help="Train this many epochs first.")
@click.option("--updates", type=COUNT, help="How many updates a table shows.")
@theme_option
@page_option
def export(
    source: str, output: Path, what: str | None, epochs: int, updates: int | None, theme: str, page: int
) -> None:
    """Save the network, a plot, the working, slides, a worksheet or a film. Needs no display."""
    suffix = output.suffix.lower()
    require(suffix in _EXPORTS, f"{output}: The name should end in one of {', '.join(_EXPORTS)}.")
    only = "" if (suffix, what) == (".tex", "working") else _EXPORTS[suffix]
    require(not only or what in (None, only), f"--what: A {suffix} file holds the {only}, not “{what}”.")
    require_writable(output)
    document = api.load(source, page)
    with at(source):
        document = _trained(document, epochs)
        if only == "table":
            content = api.table_file(document, api.table_rows(document, updates), suffix)
        elif only:
            content = api.model_file(document, suffix)
        else:
            from nnsim.gui.app.display import use_no_display

            use_no_display()
            from nnsim.gui.app.headless import export_picture
            from nnsim.gui.look.theme import Look

            content = export_picture(document, what or "network", suffix, Look(dark=theme == "dark"))
    replace_file(output, content)
    if (only or what not in (None, "network") or suffix == ".gif") and (contents := in_export(document, suffix)):
        click.echo(f"Saved {output}. {contents}", err=True)
