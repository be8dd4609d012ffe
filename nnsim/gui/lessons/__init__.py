"""Reading, choosing and writing lessons."""
