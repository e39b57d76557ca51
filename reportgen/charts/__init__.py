"""Finished arrays to SVG. Sizes are in points, so text prints at the size it is given."""
