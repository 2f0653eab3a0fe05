"""Splitting data, comparing settings on validation images, and the final score."""
