"""One package for each kind of prediction."""
