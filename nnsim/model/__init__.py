"""The document, its edits, its rules and its file format. None of it needs a window."""
