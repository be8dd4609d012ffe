"""Pictures, films and worksheets made from the window."""
