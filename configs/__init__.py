"""Runnable examples, with their data."""
