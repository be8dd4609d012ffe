"""A network or its worked table, in forms that other programs read."""
