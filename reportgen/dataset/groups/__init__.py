"""Slices, folds and periods: the group that each row belongs to."""
