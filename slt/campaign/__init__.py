"""Evaluation campaigns: from one recipe to outputs, scores and submissions."""
