"""The stimuli that a network may train on. ``model.training`` imports no others."""

from generators.stimuli.stimulus import Canvas, Stimulus
from generators.stimuli.training import clutter, layers, lines, optics, plain

STIMULI = {"shapes": plain.shapes, "gratings": plain.gratings, "layers": layers.layers}
"""Those that ``--stimuli`` writes as datasets."""

__all__ = ["STIMULI", "Canvas", "Stimulus", "clutter", "layers", "lines", "optics", "plain"]
