"""Read the data in a pickle without running the code that it names.

No class of gensim or NumPy is built, since even theirs open files or trust a pointer when given
the wrong arguments. Each is replaced by a stand-in that only keeps what the pickle hands it.
"""

import pickle
import re
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import Any

import numpy as np

# What saved vectors and models mention, besides their arrays and containers.
_KEPT_AS_DATA = re.compile(
    r"""
    (gensim|oov_vectors)\.[\w.]+:[A-Z]\w*(\.assemble)?
    | gensim\.utils:call_on_class_only
    | numpy:(ndarray|memmap|matrix|u?int\d+|float\d+)
    | numpy\.random[\w.]*:\w+
    | builtins:(int|long|float|list|dict|set|frozenset|hash|str|bool|tuple|complex|range|bytearray)
    | datetime:\w+ | decimal:Decimal | fractions:Fraction | pathlib[\w.]*:\w*Path | uuid:UUID
    """,
    re.VERBOSE,
)
_RENAMED_MODULES = {
    "__builtin__": "builtins",
    "UserString": "collections",  # as some releases of Python 3 wrote it for Python 2
    "numpy.core.multiarray": "numpy._core.multiarray",
    "numpy.core.numeric": "numpy._core.numeric",
}


class NeedsTrustError(pickle.UnpicklingError):
    """The pickle names something that is not known to be data. The message is that name."""


def as_array(stored: Any) -> Any:
    """An unpickled array. NumPy is shown nothing else, as it would follow a stand-in's pointers."""
    if isinstance(stored, np.ndarray):
        return stored
    if not isinstance(stored, _Array):
        raise pickle.UnpicklingError(f"a {type(stored).__name__} is in an array's place")
    content = stored.content
    if isinstance(content, str):  # Python 2's bytes
        content = content.encode("latin1")
    byte_order, code = stored.dtype._state[1], stored.dtype._arguments[0]
    return np.frombuffer(content, byte_order + code).reshape(stored.shape, order=stored.order)


class _StandIn:
    def __new__(cls, *arguments: Any) -> "_StandIn":
        self = super().__new__(cls)
        self.__setstate__({"_arguments": arguments})
        return self

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {"_state": state})


@dataclass
class _Array:
    content: Any = None
    dtype: Any = None
    shape: Any = ()
    order: Any = "C"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, self.shape, self.dtype, is_fortran, self.content = state
        self.order = "F" if is_fortran else "C"


_MAKERS: dict[str, Any] = {
    "_codecs:encode": lambda text, _: text.encode("latin1"),  # bytes, before protocol 3
    "builtins:bytes": lambda: b"",
    "collections:Counter": Counter,
    "collections:deque": deque,
    "collections:OrderedDict": OrderedDict,
    "collections:defaultdict": defaultdict,
    "numpy:dtype": _StandIn,
    "numpy._core.multiarray:_reconstruct": lambda *_: _Array(),
    "numpy._core.multiarray:scalar": lambda dtype, raw: as_array(_Array(raw, dtype)).item(),
    "numpy._core.numeric:_frombuffer": _Array,
}


class DataUnpickler(pickle.Unpickler):
    """Its objects have their attributes only, and its arrays need :func:`as_array`."""

    def find_class(self, module: str, name: str) -> Any:
        key = f"{_RENAMED_MODULES.get(module, module)}:{name}"
        # Each is made anew, since a pickle can also set the attributes of what it is given.
        if maker := _MAKERS.get(key):
            return lambda *arguments: maker(*arguments)
        if _KEPT_AS_DATA.fullmatch(key):
            return type(name, (_StandIn,), {})
        raise NeedsTrustError(f"{module}.{name}")
