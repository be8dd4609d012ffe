"""The open document, its training, the work that views ask for, and what is pointed at."""
