"""The features of the phrase search, one to a file.

Each is a named tuple of its arrays, its weights and its first `column` in the feature vector. It
scores at the cheapest level that determines it: an arc, a translation option (once, on first use),
an edge, or each expansion of a hypothesis. `add_values` gives its unweighted values for a finished
derivation, so the search itself carries only totals.
"""
