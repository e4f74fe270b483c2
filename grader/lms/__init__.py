"""Learning platforms: one module or folder for each, listed in `registry.py`."""
