"""Records, text rules and plumbing that every other package shares."""
