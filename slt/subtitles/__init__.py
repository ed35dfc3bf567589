"""Cue timing and line breaks."""
