"""The stimuli that a network may train on. ``model.training`` imports no others."""

from generators.stimuli.stimulus import Canvas, Stimulus
from generators.stimuli.training import layers, lines, optics, plain

__all__ = ["Canvas", "Stimulus", "layers", "lines", "optics", "plain"]
