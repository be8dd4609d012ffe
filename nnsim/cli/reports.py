"""What the commands print for people, when they are not asked for JSON."""

from collections.abc import Iterator
from typing import Any

from nnsim.api import Prediction, Result
from nnsim.data.importing.plan import Plan
from nnsim.model.document import Document
from nnsim.text import counted, fixed, percent, precise

_ENDINGS = {
    "limit": "Stopped at the limit",
    "converged": "Converged",
    "diverged": "Diverged",
    "interrupted": "Interrupted",
    "not_separable": "No weights can get every example right. Stopped",
}
_LIKELIEST_WORDS = 5


def of_run(result: Result) -> Iterator[str]:
    counts = f"{counted(result.epochs, 'epoch')} ({counted(result.updates, 'update')})"
    yield f"{_ENDINGS[result.status]} after {counts}, in {result.seconds:.2f} s."
    for name, loss, accuracy in (
        ("Training", result.train_loss, result.train_accuracy),
        ("Test", result.test_loss, result.test_accuracy),
    ):
        if loss is not None:
            right = "" if accuracy is None else f", {percent(accuracy)} right"
            yield f"{name} loss {fixed(loss, 6)}{right}"


def of_table(plan: Plan, summary: dict[str, Any]) -> Iterator[str]:
    yield "; ".join([f"{counted(summary['rows'], 'row')}, {counted(len(plan.columns), 'column')}", *plan.grid.notes])
    width, gaps = max(map(len, summary["columns"])), summary["missing"]
    for name, use in zip(summary["columns"], plan.uses, strict=True):
        remarks = [use.reason, counted(gaps[name], "gap") if name in gaps else ""]
        yield f"  {name:{width}}  {use.kind:8}  {use.role:7}  {', '.join(filter(None, remarks))}".rstrip()
    target = f"Target: {summary['target']}{' (a guess)' if plan.guessed else ''}, for {summary['task']}"
    classes = ", ".join(f"{label} ({count:,})" for label, count in (summary["classes"] or {}).items())
    yield f"{target}: {classes}" if classes else target


def of_prediction(document: Document, prediction: Prediction) -> Iterator[str]:
    table, heading = document.data.table, "Class"
    outputs = list(zip(document.neurons("output"), prediction.outputs, strict=True))
    if table.speaks and table.image:
        heading, outputs = "Caption", []
    elif table.speaks:
        heading = table.target_names[0].capitalize()
        outputs = sorted(outputs, key=lambda pair: -pair[1])[:_LIKELIEST_WORDS]
    for neuron, value in outputs:
        yield f"{neuron.name} = {precise(value)}"
    if prediction.label is not None:
        yield f"{heading}: {prediction.label}"
