"""Descriptions of charts, and their drawing with matplotlib.

`chart`, `theme` and `fonts` import without matplotlib, so a report is composed without waiting for it.
Only `drawing` imports it. Sizes are in points, so text prints at the size that it is given.
"""
