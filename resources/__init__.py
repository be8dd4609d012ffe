"""The lessons, data sets and fonts that ship with nnsim."""
