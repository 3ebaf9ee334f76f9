"""Any array as a matrix that the models can compute with, or else a refusal."""

from typing import Any

import numpy as np

from .._util.arrays import Floats
from ..errors import TableError

# Models compute in float32, which has to hold the sums of many values' squares.
_SMALLEST_SCALE, _LARGEST_SCALE = 1e-9, 1e12
_LARGEST_VALUE = float(np.finfo(np.float32).max)


def as_matrix(array: Any, name: object) -> Floats:
    """The array itself if it is of float16, 32 or 64, and else a copy. Masked values become NaN."""
    try:
        with np.errstate(over="raise", under="ignore"):
            matrix = _as_floats(np.asarray(array))
    except (FloatingPointError, OverflowError):
        raise _out_of_range(name, "values that float32 cannot hold") from None
    except (ValueError, TypeError, RuntimeError):
        matrix = None
    if matrix is None or matrix.ndim != 2:
        raise TableError(
            f"{name} has no matrix of numbers. Give each word a real vector of the same width."
        )
    return np.where(array.mask, np.nan, matrix) if np.ma.is_masked(array) else matrix


def require_range(matrix: Floats, name: object) -> None:
    """Refuse finite values that would be infinite in float32."""
    if matrix.itemsize > 4 and (peak := _peaks(matrix).max(initial=0)) > _LARGEST_VALUE:
        raise _out_of_range(name, f"values of up to {peak:.0e}, which float32 cannot hold")


def require_workable_scale(matrix: Floats) -> None:
    """Refuse a table that is too large or small throughout. A fit only leaves out odd rows."""
    if len(peaks := _peaks(matrix)):
        scale = np.quantile(peaks, 0.95, method="lower")
        if not _SMALLEST_SCALE <= scale <= _LARGEST_SCALE:
            fault = f"values of about {scale:.0e}, too extreme to fit on in float32"
            raise _out_of_range("The table", fault)


def _peaks(matrix: Floats) -> Floats:
    """The largest magnitude in each row that is finite and not all zero."""
    peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1)).astype(np.float64)
    return np.asarray(peaks[np.isfinite(peaks) & (peaks > 0)])


def _as_floats(array: Any) -> Any:
    match array.dtype.kind:
        case "f":  # of this machine's byte order, and no longer than a double
            return array.astype(f"f{min(array.itemsize, 8)}", copy=False)
        case "b" | "i" | "u":
            return array.astype(np.float32)
        case "c" | "m" | "M":  # NumPy would cast complex numbers, durations and dates
            return None
    return np.array(array.tolist(), np.float32)


def _out_of_range(name: object, fault: str) -> TableError:
    return TableError(f"{name} has {fault}. Scale the vectors so that their values are near 1.")
