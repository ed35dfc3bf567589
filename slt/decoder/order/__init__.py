"""Engines that show another engine the source in a different order."""
