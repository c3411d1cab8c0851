"""Metrics and their intervals, and the record from which an interrupted run resumes."""
