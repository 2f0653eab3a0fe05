"""The experiments of the Limits page. None of them reads a test image."""
