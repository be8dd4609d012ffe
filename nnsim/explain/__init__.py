"""The engine's numbers as steps, worked equations, tables and verdicts. None of it needs a window."""
