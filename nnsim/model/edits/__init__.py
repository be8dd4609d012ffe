"""Edits: pure functions that return a new document, or raise an `NnsimError` that says why not."""
