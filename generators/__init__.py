"""Clips and their files: Kubric scenes, second-order stimuli and training stimuli."""
