"""Restoring punctuation and case."""
