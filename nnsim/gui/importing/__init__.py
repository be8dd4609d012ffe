"""Bringing a user's table into the window."""
