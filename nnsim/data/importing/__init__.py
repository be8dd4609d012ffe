"""From a user's file to a table: its cells, then its columns and their roles, then prepared examples."""
