"""Trains any flow network. Nothing here may import the second-order stimuli."""
