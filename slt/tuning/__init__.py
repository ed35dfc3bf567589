"""Weights from k-best lists."""
