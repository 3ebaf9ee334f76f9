"""Whether a vocab is, and stays, in the vector space that an imputer was fitted in."""

from typing import Any, NamedTuple

import numpy as np
from spacy.strings import get_string_id
from spacy.vocab import Vocab
from thinc.api import to_numpy

from oov_vectors._util.arrays import Ints
from oov_vectors.errors import ModelError
from oov_vectors.tables.table import MIN_AGREEMENT, Table, agreement, samples_of

from .vocab import require_table, rows_of

_N_WATCHED = 48  # keys of each sample: a change to a tenth of it escapes under once in a hundred
_N_COLUMNS = 4
_REMEDY = "Run `oov-vectors fit` on this pipeline, or use the model in `spacy.blank`."


class _Accepted(NamedTuple):
    """Some keys of a vocab that passed, their rows in the table, and how both looked then."""

    keys: list[int]
    table_rows: Ints
    looks: Any


class SpaceGuard:
    """Checks vocabs against one table, which every method takes, so that pickles hold it once.

    Rows can be overwritten in place at any time, and the table's array may be a vocab's own. So a
    few values of both are read for each batch, and the whole check is repeated if any has changed.
    """

    def __init__(self, table: Table) -> None:
        self._rows = [table.key_rows[sample] for sample in samples_of(table.commonest_first())]
        self._as_opened = [table.vectors[rows, :_N_COLUMNS] for rows in self._rows]
        self._accepted: tuple[_Accepted, ...] = ()

    def has_accepted(self, vocab: Vocab, table: Table) -> bool:
        """Whether both look as they did when :meth:`require` passed. It takes microseconds."""
        return any(
            _looks(vocab, keys, table, rows) == looks for keys, rows, looks in self._accepted
        )

    def require(self, vocab: Vocab, table: Table) -> None:
        """Refuse a vocab that disagrees with the table on the keys that both have."""
        if self.has_accepted(vocab, table):
            return
        samples = _require_same_space(vocab, table)
        for rows, as_opened in zip(self._rows, self._as_opened, strict=True):
            is_kept = np.isclose(as_opened, table.vectors[rows, :_N_COLUMNS], equal_nan=True)
            if is_kept.all(1).mean() < MIN_AGREEMENT:
                raise ModelError(
                    "The model was fitted in another vector space: the rows that it shares with a "
                    "pipeline's table were overwritten. Run `oov-vectors fit` on the new table."
                )
        watched = np.concatenate([sample[:: len(sample) // _N_WATCHED + 1] for sample in samples])
        keys = [get_string_id(table.keys[position]) for position in watched]
        rows = table.key_rows[watched]
        accepted = _Accepted(keys, rows, _looks(vocab, keys, table, rows))
        # The one before stays, for a pipeline that is given docs of another vocab.
        self._accepted = (accepted, *self._accepted[:1])


def _require_same_space(vocab: Vocab, table: Table) -> list[Ints]:
    """:returns: The positions of the table's keys that were compared."""
    require_table(vocab)
    if vocab.vectors.shape[1] != table.width:
        raise ModelError(
            f"The model was fitted on another table, of width {table.width}; this pipeline's has "
            f"width {vocab.vectors.shape[1]}. {_REMEDY}"
        )
    rows, order = rows_of(vocab, table.keys), table.commonest_first()
    if not len(shared := order[rows[order] >= 0]):
        raise ModelError(f"The model's table shares no key with this pipeline's. {_REMEDY}")
    samples = samples_of(shared)
    for sample, kind in zip(samples, ("words", "commoner words"), strict=True):
        ours = table.vectors[table.key_rows[sample]].astype(np.float32)
        if (share := agreement(ours, to_numpy(vocab.vectors.data[rows[sample]]))) < MIN_AGREEMENT:
            raise ModelError(
                f"The model was fitted in another vector space: its table and this pipeline's "
                f"agree on only {share:.0%} of the {kind} that both have. {_REMEDY}"
            )
    return samples


def _looks(vocab: Vocab, keys: list[int], table: Table, table_rows: Ints) -> Any:
    vectors = vocab.vectors
    try:
        rows = np.array(list(map(vectors.key2row.__getitem__, keys)))
        theirs = to_numpy(vectors.data[rows, :_N_COLUMNS])
    except LookupError:
        return None
    return vectors.shape[1], theirs.tobytes(), table.vectors[table_rows, :_N_COLUMNS].tobytes()
