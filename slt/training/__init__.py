"""From parallel text to a tuned model."""
