"""How much a reader will hold at once. Each limit is far above real use."""

MAX_ARCS = 1_000_000
"""The words, arcs or lines of one segment."""

MAX_CHARACTERS = 128_000_000
"""The text, once decompressed, of a file or a lattice that must be held whole."""
