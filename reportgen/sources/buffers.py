"""Between Arrow and NumPy by way of buffers: Arrow's own conversions import pandas, which takes 0.3 s."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from reportgen.arrays import Bools, Ints
from reportgen.sources.texts import bytes_of as bytes_of


def values_of(array: pa.Array, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only view of a numeric array. What stands at its nulls is arbitrary."""
    buffer = memoryview(array.buffers()[1] or b"").toreadonly()
    return np.frombuffer(buffer, dtype, array.offset + len(array))[array.offset :]


def mask_of(flags: pa.Array) -> Bools:
    """Where a boolean array is true."""
    known = pc.and_kleene(flags, flags.is_valid()) if flags.null_count else flags
    return values_of(known.cast(pa.uint8()), np.bool_)


def flags_of(mask: Bools) -> pa.Array:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def indices_of(positions: Ints) -> pa.Array:
    return pa.Array.from_buffers(pa.int32(), len(positions), [None, pa.py_buffer(positions.astype(np.int32))])


def strings_of(*texts: str) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
