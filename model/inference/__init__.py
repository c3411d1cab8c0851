"""Runs a network on clips and videos."""
