"""What a file gives away of the user's own data, to be said where the file is made."""

from nnsim.data.table import Table
from nnsim.model.document import Document
from nnsim.text import counted, listed


def in_document(document: Document) -> str:
    """Of a saved file, with all its pages. Empty if its data is only named."""
    documents = [document, *(each for page in document.pages for each in (page.start, page.work) if each)]
    own = {_rows_of(each): None for each in documents if isinstance(each.data.source, Table) and len(each.data.table)}
    return f"It holds {listed(list(own))}." if own else ""


def in_export(document: Document, suffix: str) -> str:
    """Of an export. Empty if its data is only named."""
    if not isinstance(table := document.data.source, Table):
        return ""
    if suffix in (".py", ".onnx"):
        words = table.sequences is not None and table.sequences.vocabulary is not None
        return (
            f"It holds the weights and {'the vocabulary' if words else 'the names, labels and scaling'}, but no rows."
        )
    return f"It shows rows of {document.data.label}." if table.origin or table.label else ""


def _rows_of(document: Document) -> str:
    table = document.data.table
    name = table.origin.name if table.origin else table.label or "your own data"
    if table.sequences and table.sequences.kind in ("text", "series"):
        return f"the whole of {name}"
    return f"{'all ' if len(table) > 1 else 'the '}{counted(len(table), 'picture' if table.image else 'row')} of {name}"
