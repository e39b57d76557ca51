"""Rows reduced to small summaries that add up."""
