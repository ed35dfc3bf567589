"""The phrase-based search."""
