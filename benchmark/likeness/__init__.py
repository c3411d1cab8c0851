"""Likeness to people: four public experiments in which observers err in a regular way."""
