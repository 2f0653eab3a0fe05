"""The Limits page's experiments: their words and their layout."""
