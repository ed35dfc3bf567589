"""The second pass: networks choose among the translations of the first."""
