"""The model folder, and Moses models."""
