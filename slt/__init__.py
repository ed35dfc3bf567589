"""Translate speech recogniser output into readable text."""
