"""Models × groups × thresholds, to estimates and curves. No later stage computes a statistic."""
