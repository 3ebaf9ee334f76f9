"""Users' ``.spacy`` files."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .._util.packages import require_package
from ..errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


def read_doc_bin(path: Path, vocab: "Vocab | None" = None) -> Iterator["Doc"]:
    """The file's documents, in the given vocab or a new one."""
    require_package("spacy", f"Reading {path}")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        yield from DocBin().from_disk(path).get_docs(Vocab() if vocab is None else vocab)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or is not a spaCy DocBin. Write it with DocBin.to_disk."
        ) from error
