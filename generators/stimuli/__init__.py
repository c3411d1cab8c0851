"""Two-dimensional stimuli, each a pure function of a random generator."""
