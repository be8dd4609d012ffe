"""Views of sequences."""
