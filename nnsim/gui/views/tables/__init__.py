"""Views that list rows."""
