"""A composed report as the bytes of each output format."""
