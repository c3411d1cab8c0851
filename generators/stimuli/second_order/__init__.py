"""The benchmark's second-order stimuli. They are for testing alone."""
