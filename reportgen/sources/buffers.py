"""Another name for `bytes_of`, which is in `reportgen.sources.texts`."""

from reportgen.sources.texts import bytes_of

__all__ = ["bytes_of"]
