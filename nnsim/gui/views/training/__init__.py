"""Views of how training goes."""
