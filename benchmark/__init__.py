"""Scores flow models against human vectors, and probes them in a virtual lab."""
