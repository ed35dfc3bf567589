"""Named sparse features of phrase pairs and rules, and their folding into a table."""
