"""Adding documents and a glossary to a memory: count, sum the sentences, and place each word."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from .._util.arrays import Floats, default_errstate
from .._util.limits import require_positive
from .._util.wording import listed
from ..corpus.documents import Corpus
from ..corpus.sampling import require_same_language
from ..errors import logger
from ..prediction.predictor import Predictor
from ..vocabulary import Vocabulary
from .choosing import Chooser
from .counting import Counts
from .definitions import strays
from .evidence import Evidence, EvidenceReader
from .glossary import Glossary
from .occurrences import Scanner
from .state import Entries, Memory
from .terms import defined, placed


@default_errstate()
def learn(
    memory: Memory, predictor: Predictor, corpus: Corpus | None, glossary: Glossary, min_count: int
) -> Memory:
    """The same memory, if there is no glossary and it has read all the documents."""
    require_positive(min_count=min_count)
    lexicon, lang, read = predictor.vocabulary.lexicon, predictor.lang, set(memory.corpora.tolist())
    predictor = replace(predictor, vocabulary=Vocabulary.of(lexicon))
    has_glossary, glossary = bool(glossary), _joined(memory.glossary, glossary, predictor)
    scanner, fresh = Scanner(lexicon, glossary), Counts()
    corpus, checksums = (whole := corpus).without_files(read) if corpus else (None, [])
    if corpus:
        for part in corpus.map(
            scanner.counts, lang=lang, label="Counting words", ranks=lexicon.ids
        ):
            fresh.add(part)
        known = compress(fresh.counts.values(), lexicon.find(fresh.counts) >= 0)
        if fresh.n_documents or corpus is whole:  # a growing folder may gain only an empty file
            require_same_language(sum(known), fresh.counts.total(), lexicon)
        if fresh.checksum in read:
            logger.warning("Skipping these documents, which were learnt before.")
        memory = replace(memory, corpora=np.array(sorted({*read, *checksums, fresh.checksum})))
        if fresh.checksum in read or not fresh.n_documents:
            corpus, fresh = None, Counts()
    if not (corpus or has_glossary):
        return memory

    chooser = Chooser(lexicon, predictor.variants, fresh, glossary, min_count)
    fresh.definitions = chooser.steady_definitions()
    chooser = replace(chooser, usage=Counts().add(fresh).add(memory.usage))
    spellings = chooser.entries(memory.entries.words)
    spelt = predictor.predict(list(spellings), ignore_known=True, correct_typos=False)
    entries = _carried_over(memory.entries, list(spellings), chooser)
    memory = replace(memory, entries=entries, glossary=glossary)
    if corpus:
        reader = EvidenceReader(scanner, chooser, spellings.values(), spelt.vectors)
        found = corpus.map(reader, lang=lang, label="Reading their sentences", ranks=lexicon.ids)
        memory, sums = _with_evidence(memory, found)
        shorts = {short for short, _ in fresh.definitions} & reader.entry_numbers.keys()
        contexts = {short: sums[reader.entry_numbers[short]] for short in sorted(shorts)}
        definitions = chooser.usage.definitions - strays(fresh, contexts, predictor)
        chooser = replace(chooser, usage=replace(chooser.usage, definitions=definitions))
        del reader, sums, contexts  # as large as the terms

    terms = placed(memory.entries, spelt, chooser)
    del spelt
    kept = chooser.spellings(spellings, memory.usage), list(chooser.usage.definitions)
    memory = replace(memory, terms=terms).counting(chooser.usage.only(*kept), lexicon)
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
    return old.at(np.array(found, int))._replace(words=words)


def _with_evidence(memory: Memory, evidence: Iterable[Evidence]) -> tuple[Memory, Floats]:
    """And the sums of the new sentences alone. Shape ``(n_entries, width)``."""
    words, old_counts, contexts, scales = memory.entries
    sums, counts = np.zeros(contexts.shape, np.float32), old_counts.copy()
    moments, coverage = memory.moments, memory.coverage
    for found in evidence:
        sums[found.entries] += found.contexts
        counts[found.entries] += found.counts
        moments, coverage = moments + found.moments, coverage + found.coverage
    old_sums = contexts * (scales * old_counts).astype(np.float32)[:, None]
    entries = Entries.of(words, counts, old_sums + sums)
    return replace(memory, entries=entries, moments=moments, coverage=coverage), sums
