"""The bars and panels around the canvas."""
