"""Readers of the transcripts that speech services and programs write."""
