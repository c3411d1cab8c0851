"""Training samples: their sources, their augmentation, and batches of them."""
