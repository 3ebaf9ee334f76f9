"""Adding documents and a glossary to a memory: count, sum the sentences, and place each word."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from .._util.arrays import default_errstate, unit
from .._util.limits import require_positive
from .._util.wording import listed
from ..corpus.documents import Corpus
from ..corpus.sampling import require_same_language
from ..prediction.predictor import Predictor
from ..results import Prediction
from ..vocabulary import Vocabulary
from .choosing import Chooser
from .counting import Counts
from .evidence import Evidence, EvidenceReader
from .glossary import Glossary
from .occurrences import Phrases, phrases_among
from .state import Entries, Memory
from .terms import defined, placed
from .weighting import Rarity

logger = logging.getLogger(__name__)

_HALF_WEIGHT_RANK = 300  # commoner words say little about their neighbours
_SAMPLED_DOCUMENTS = 20_000


@default_errstate()
def learn(
    memory: Memory,
    predictor: Predictor,
    corpus: Corpus | None,
    glossary: Glossary,
    min_count: int,
    *,
    once: bool = False,
) -> Memory:
    """:param once: Pass over a corpus that the memory has read already."""
    require_positive(min_count=min_count)
    lexicon, lang = predictor.vocabulary.lexicon, predictor.lang
    predictor = replace(predictor, vocabulary=Vocabulary.of(lexicon))
    glossary = _joined(memory.glossary, glossary, predictor)
    phrases, fresh = phrases_among(glossary, lang) if corpus else {}, Counts()
    if corpus:
        count = partial(Counts.of, phrases=phrases)
        fresh = corpus.map_reduce(
            count, Counts.add, lang=lang, label="Counting words", ranks=lexicon.ids
        )
        known = compress(fresh.counts.values(), lexicon.find(fresh.counts) >= 0)
        require_same_language(sum(known), fresh.counts.total(), lexicon)
        if once and fresh.checksum in memory.corpora:
            corpus, fresh = None, Counts()
    corpora = [*memory.corpora, fresh.checksum] if corpus else memory.corpora
    chooser = Chooser(lexicon, predictor.variants, fresh.add(memory.usage), glossary, min_count)
    spellings = chooser.entries(memory.entries.words)
    spelt = predictor.predict(list(spellings), ignore_known=True, correct_typos=False)
    memory = replace(memory, entries=_carried_over(memory.entries, list(spellings), chooser))
    memory = replace(memory, glossary=glossary, corpora=corpora)
    if corpus:
        read = partial(corpus.map, lang=lang, label="Reading their sentences", ranks=lexicon.ids)
        memory = _with_evidence(memory, read(_reader(chooser, spellings, spelt, phrases)))

    terms = placed(memory.entries, spelt, chooser)
    del spelt  # as large as the terms
    definitions = filter(None, map(chooser.definitions.get, terms.forms))
    usage = chooser.usage.only(chooser.spellings(spellings, memory.usage), list(definitions))
    memory = replace(memory, terms=terms).counting(usage, lexicon)
    return replace(memory, terms=defined(replace(predictor, vocabulary=memory.vocabulary(lexicon))))


def _joined(old: Glossary, new: Glossary, predictor: Predictor) -> Glossary:
    """A new definition replaces the old. One that is a single unknown word is a term as well."""
    names = {
        name: [term]
        for term, texts in new.items()
        for name in texts
        if len(name.split()) == 1 and predictor.variants.key_for(name) is None
    }
    named = {term for terms in names.values() for term in terms}
    table = predictor.vocabulary.lexicon.table
    if keys := [t for t, texts in new.items() if texts and t in table and t not in named]:
        logger.warning("The table has rows for %s, which no definition changes.", listed(keys))
    added = {name: terms for name, terms in names.items() if not old.get(name)}
    return old | added | {t: texts or old.get(t) or names.get(t, []) for t, texts in new.items()}


def _carried_over(old: Entries, words: list[str], chooser: Chooser) -> Entries:
    numbers = {chooser.form(word): number for number, word in enumerate(old.words)}
    found = [numbers.get(chooser.form(word), -1) for word in words]
    contexts = np.r_[old.contexts, np.zeros((1, old.contexts.shape[1]), np.float16)]
    return Entries(words, np.r_[old.counts, 0][found], contexts[found])


def _reader(
    chooser: Chooser, spellings: Mapping[str, list[str]], spelt: Prediction, phrases: Phrases
) -> EvidenceReader:
    lexicon = chooser.lexicon
    found = zip(chooser.keys, lexicon.find(chooser.keys.values()).tolist(), strict=True)
    known = {word: word_id for word, word_id in found if word_id >= 0}
    ids, rows = np.unique(np.array(list(known.values()), int), return_inverse=True)
    return EvidenceReader(
        phrases,
        entry_numbers={word: n for n, group in enumerate(spellings.values()) for word in group},
        guesses=lexicon.directions(spelt.vectors),
        row_numbers=dict(zip(known, rows.tolist(), strict=True)),
        rows=unit(lexicon.centred(ids)),
        weights=((ids + 1) / (ids + 1 + _HALF_WEIGHT_RANK)).astype(np.float32),
        idf=Rarity(lexicon, chooser.usage).of([lexicon.words[n] for n in ids.tolist()]),
        sample_rate=min(_SAMPLED_DOCUMENTS / chooser.usage.n_documents, 1),
    )


def _with_evidence(memory: Memory, evidence: Iterable[Evidence]) -> Memory:
    words, counts, contexts = memory.entries
    sums, counts = contexts * counts[:, None].astype(np.float32), counts.copy()
    moments, coverage = memory.moments, memory.coverage
    for found in evidence:
        sums[found.entries] += found.contexts
        counts[found.entries] += found.counts
        moments, coverage = moments + found.moments, coverage + found.coverage
    sums /= np.maximum(counts, 1)[:, None]
    entries = Entries(words, counts, sums.astype(np.float16))
    return replace(memory, entries=entries, moments=moments, coverage=coverage)
