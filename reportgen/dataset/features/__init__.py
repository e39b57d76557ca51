"""The columns that describe a case, each cut into a few bins. A run without `features` imports none of it."""
