"""The window, its commands, and starting it."""
