"""Readers of the lattices, lists and word times that recogniser toolkits write."""
