"""How a dataset lies on disk, how a scene is added to it, and its contact sheet."""
