"""Linear classifiers, f(x) = xWᵀ + b. Read `losses.py` first, then `training.py`."""
