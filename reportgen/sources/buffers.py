"""Between Arrow and NumPy by way of buffers: Arrow's own conversions import pandas, which takes 0.3 s."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from reportgen.arrays import Bools, Ints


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


def bytes_of(texts: pa.Array) -> NDArray[np.uint8]:
    """A view of a string array's characters, end to end."""
    _, offsets, data = texts.buffers()
    if not len(texts) or data is None:
        return np.empty(0, np.uint8)
    first, last = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return np.frombuffer(data, np.uint8)[first:last]


def null_where(flags: pa.Array, array: pa.Array) -> pa.Array:
    return pc.if_else(flags, pa.nulls(1, array.type)[0], array) if flags.true_count else array


def whole(column: pa.ChunkedArray) -> pa.Array:
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)
