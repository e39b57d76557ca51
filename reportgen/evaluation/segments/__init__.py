"""Weak segments: where the model does worse than it should, found by a search over the features."""
