"""Where a network falls on the screen, and the strokes that all kinds of layer are painted with."""
