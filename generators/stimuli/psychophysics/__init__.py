"""The classic stimuli of motion psychophysics. They are for testing alone."""
