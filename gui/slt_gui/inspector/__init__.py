"""Shows how the current segment was heard and translated, and offers other choices."""
