"""Numpy arrays in messages: a small reference in the body, the bytes in a frame of their own."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec
import numpy as np

from evarium.protocols.envelope import ArrayReference

Array: TypeAlias = np.ndarray[Any, Any]


def detach(value: object, frames: list[bytes]) -> object:
    """What stands in the body for a numpy value. An array's bytes are added to `frames`."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise TypeError(f"a {type(value).__name__} cannot be sent")
    reference = {"dtype": value.dtype.name, "shape": value.shape, "frame": len(frames)}
    checked = msgspec.convert(reference, ArrayReference)
    frames.append(value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes())
    return checked


def attach(reference: object, frames: Sequence[bytes]) -> Array:
    """The read-only array that `reference` stands for."""
    checked = msgspec.convert(reference, ArrayReference)
    if checked.frame >= len(frames):
        raise ValueError(f"array frame {checked.frame} is missing")
    dtype = np.dtype(checked.dtype).newbyteorder("<")
    return np.frombuffer(frames[checked.frame], dtype).reshape(checked.shape)
