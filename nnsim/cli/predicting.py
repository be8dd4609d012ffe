"""Predictions for a whole file."""

import json
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from nnsim.data.importing.cases import read_cases
from nnsim.data.importing.reading import Reading, naming_options
from nnsim.errors import require
from nnsim.explain.new_cases import case_rows, require_predicting
from nnsim.explain.worked_table import csv_file
from nnsim.model.document import Document
from nnsim.model.file.checks import at
from nnsim.model.file.replacing import is_same_file, replace_file, require_writable
from nnsim.text import as_sentence, counted


def predict_file(
    document: Document, source: str, file: Path, reading: Reading, output: Path | None, *, as_json: bool
) -> None:
    require(output or not as_json, "With --json, the predictions need a file: give -o.")
    if output:
        require_writable(output)
        require(
            not (is_same_file(output, file) or is_same_file(output, Path(source))),
            f"{output}: That would overwrite what is read.",
        )
    with at(source):
        require_predicting(document)
    with at(str(file)), naming_options(), threadpool_limits(1, "blas"):
        cases = read_cases(file, document.data.table, reading.options)
        content = csv_file(case_rows(document, cases))
    for note in cases.notes:
        click.echo(as_sentence(note), err=True)
    if output is None:
        click.echo(content.decode("utf-8-sig"), nl=False)
        return
    replace_file(output, content)
    report = {"rows": len(cases.given), "output": str(output), "notes": cases.notes}
    click.echo(
        json.dumps(report)
        if as_json
        else f"Saved {output}: {counted(len(cases.given), 'row')}, each with its prediction."
    )
