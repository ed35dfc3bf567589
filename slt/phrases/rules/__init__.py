"""Synchronous grammars: hierarchical and string-to-tree rules."""
