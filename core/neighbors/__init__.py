"""k-nearest neighbours. Read `textbook.py` first, then `search.py` for the fast version."""
