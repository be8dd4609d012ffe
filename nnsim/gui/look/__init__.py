"""Colours, fonts, lengths and the dress of Qt's own widgets."""
