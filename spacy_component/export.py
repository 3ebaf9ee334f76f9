"""An imputer as a pipeline for ``spacy.load``."""

from pathlib import Path
from typing import cast

import spacy

from oov_vectors.imputer import Imputer
from oov_vectors.persistence.atomic import staged

from .component import OovImputer
from .vocab import install_table


def write_pipeline(imputer: Imputer, path: Path) -> None:
    """Write a blank pipeline that holds the original table, and a component that reads it."""
    nlp = spacy.blank(imputer.lang)
    install_table(nlp.vocab, imputer.table, copy=False)
    cast(OovImputer, nlp.add_pipe("oov_imputer")).imputer = imputer
    with staged(path) as draft:
        nlp.to_disk(draft)
