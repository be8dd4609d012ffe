"""The numbers: a document compiled into matrix operations, trained and measured."""
