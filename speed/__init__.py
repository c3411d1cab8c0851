"""Side-by-side timings against the best peers. Run each as ``python -m speed.NAME`` in a checkout."""
