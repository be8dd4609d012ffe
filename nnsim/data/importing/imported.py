"""The outcome of any import, which the preview and the command line both describe."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nnsim.data.importing.options import Guess
from nnsim.data.table import Table


@dataclass(frozen=True, eq=False)
class Imported:
    table: Table
    guesses: list[Guess]
    facts: dict[str, Any] = field(default_factory=dict)  # of the file, where they are not those of the table

    def summary(self) -> dict[str, Any]:
        """In the form that `nnsim data` prints."""
        table = self.table
        inputs = ["picture" if table.image else "text"]
        counts = (
            np.bincount(table.labels(), minlength=len(table.classes)).tolist()
            if table.classes and not table.speaks
            else []
        )
        usual = {
            "rows": len(table),
            "columns": [*inputs, *table.target_names],
            "target": table.target_names[0],
            "targets": list(table.target_names),
            "inputs": inputs,
            "ignored": {},
            "task": "regression" if table.task == "values" else "classification",
            "classes": dict(zip(table.classes, counts, strict=True)) if counts else None,
            "missing": {},
        }
        return usual | self.facts | {"guesses": [guess.text for guess in self.guesses]}
