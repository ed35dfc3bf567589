"""Readers for the trees that parsers write."""
