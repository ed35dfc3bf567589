"""The chart search, for hierarchical and string-to-tree grammars.

A lattice is parsed without the language models' context (`parsing`), the rule applications near the
best parse are kept (`forest`), and only these are searched with the language models (`cube`).
"""
