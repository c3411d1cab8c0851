"""Finds moving objects, by normalised cuts on the motion graph."""
