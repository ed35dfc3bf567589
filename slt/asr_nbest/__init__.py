"""Readers of recogniser output."""
