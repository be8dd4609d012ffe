"""How each kind of layer is added, placed, painted, hit and inspected."""
