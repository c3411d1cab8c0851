"""The virtual lab: physiology, psychophysics and parameter sweeps."""
