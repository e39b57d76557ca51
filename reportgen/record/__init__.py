"""What a run leaves for later: its results, their provenance, and the history of runs."""
