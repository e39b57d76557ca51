"""Descriptions of charts, and their drawing with matplotlib.

Only `drawing` imports matplotlib, so a report is composed without waiting for it. Sizes are in points,
so text prints at the size that it is given.
"""
