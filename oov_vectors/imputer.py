"""The one object that users and adapters talk to."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._util.arrays import Floats
from ._util.limits import DEFAULT_MIN_COUNT, require_positive
from ._util.packages import require_package
from .corpus.contexts import Contexts, Given, Sentence, Sentences, WordContexts
from .errors import InputError, SettingsError
from .inputs import as_sentences, as_texts, as_words
from .memory.state import Memory
from .persistence.folder import find_imputer, read_imputer
from .persistence.formats import Fitted, flatten, remembering, restore
from .prediction.explaining import explain
from .prediction.nearest import nearest_words
from .results import Explanation, Prediction, Weighted
from .retrieval.nearest import Candidates, nearest
from .texts import Texts

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from .corpus.documents import Corpus, CorpusSource
    from .memory.glossary import GlossarySource


@dataclass(frozen=True, eq=False, repr=False)
class Imputer(Fitted):
    """Gives any word a vector in a table's space. Get one from :func:`fit` or :func:`load`.

    Wherever a method takes ``contexts``, ``contexts[i]`` lists sentences that contain
    ``words[i]``, each a string or a list of tokens.
    """

    def __getstate__(self) -> dict[str, Any]:
        # Networks and indexes refer to the table, and pickle would copy it for each.
        return {"parts": (*flatten(self), replace(self.table, pieces=None, confidences=None))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(restore(*state["parts"]))

    def __repr__(self) -> str:
        return f"<Imputer: {self.model.name}, {len(self.table):,} keys, width {self.width}>"

    def __contains__(self, word: object) -> bool:
        """Whether the original table has exactly this key."""
        return word in self.table

    @property
    def width(self) -> int:
        return self.table.width

    @property
    def reads_context(self) -> bool:
        return self.model.reads_context

    def learn(
        self,
        corpus: "Corpus | CorpusSource | None" = None,
        *,
        glossary: "GlossarySource | None" = None,
        min_count: int = DEFAULT_MIN_COUNT,
    ) -> "Imputer":
        """A new imputer that also remembers these documents' words. Nothing is refitted.

        Files that it has learnt are skipped.

        :param corpus: Running text: paths, or an iterable of texts, token lists or spaCy docs.
        :param glossary: A file, a mapping from terms to definitions or other names, or a list.
        :param min_count: No trace is kept of an unlisted word that occurs less often.
        """
        from .corpus.documents import as_corpus
        from .memory.glossary import as_glossary
        from .memory.learning import learn

        if corpus is None and glossary is None:
            raise SettingsError("There is nothing to learn. Give a corpus or a glossary.")
        text, listed = as_corpus(corpus), as_glossary(glossary)
        return remembering(self, learn(self.memory, self.predictor, text, listed, min_count))

    def forget(self, words: Iterable[str] | None = None) -> "Imputer":
        """A new imputer without these names and the words that have them; or with no memory."""
        from .memory.forgetting import forget

        named = None if words is None else as_words(words)
        memory = (
            Memory.empty(self.width) if named is None else forget(self.memory, named, self.lexicon)
        )
        return remembering(self, replace(memory, forgotten=(*self.memory.forgotten, named)))

    def predict(
        self,
        words: Iterable[str],
        contexts: WordContexts | Contexts = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        """Vectors, confidences and their sources, in one pass.

        :param ignore_known: Impute known words too, without looking at their own rows.
        :param correct_typos: False reads every word literally.
        """
        words, given = self._checked(words, contexts)
        return self.predictor.predict(
            words, given, ignore_known=ignore_known, correct_typos=correct_typos
        )

    def impute(
        self, words: Iterable[str], contexts: WordContexts = None, *, correct_typos: bool = True
    ) -> Floats:
        """float32 vectors of shape ``(n_words, width)``. A known word gets its own row."""
        return self.predict(words, contexts, correct_typos=correct_typos).vectors

    def confidence(
        self, words: Iterable[str], contexts: WordContexts = None, *, correct_typos: bool = True
    ) -> Floats:
        """Each vector's expected centred cosine with the true one; 1 for known words."""
        return self.predict(words, contexts, correct_typos=correct_typos).confidences

    def correct(self, words: Iterable[str], contexts: WordContexts | Contexts = None) -> list[str]:
        """The word that each one misspells, in its case, or else the word itself.

        Misspellings that are keys of the table are corrected too, though their vectors are not.
        """
        words = as_words(words)
        corrections = self.predict(words, contexts).corrections
        return [meant or word for word, meant in zip(words, corrections, strict=True)]

    def nearest(
        self,
        words: Iterable[str],
        contexts: WordContexts = None,
        *,
        topn: int = 10,
        limit: int | None = None,
        among: Iterable[str] | None = None,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> list[list[Weighted]]:
        """For each word, other known and remembered words with their cosines, nearest first.

        :param limit: Of the table's words, search only this many of the commonest.
        :param among: Search these words or phrases instead, and leave none of them out.
        """
        require_positive(topn=topn, limit=1 if limit is None else limit)
        reading = {"ignore_known": ignore_known, "correct_typos": correct_typos}
        vectors = self.predict(words := as_words(words), contexts, **reading).vectors
        if among is None:
            return nearest_words(words, vectors, self.predictor, topn, limit)
        listed = list(dict.fromkeys(as_words(among)))
        rows = self.impute(listed, correct_typos=correct_typos)
        return nearest(vectors, [Candidates.of(listed, rows)], topn)

    def embed(self, texts: Iterable[Sentence], *, correct_typos: bool = True) -> Floats:
        """The mean of each text's tokens' vectors, own or imputed; zeros if it has none.

        :param texts: Strings, lists of tokens, or spaCy docs.
        :returns: float32, shape ``(n_texts, width)``.
        """
        return self._texts.embed(as_texts(texts), correct_typos)

    def encode(self, texts: Iterable[Sentence], *, correct_typos: bool = True) -> Floats:
        """A unit vector for each text, for search and clustering; zeros if it has no words.

        These are not in the table's space, and change when more documents are learnt.

        :param texts: As for :meth:`embed`, whose shape the result has.
        """
        return self._texts.encode(as_texts(texts), correct_typos)

    def explain(
        self,
        word: str,
        contexts: Iterable[Sentence] | None = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Explanation:
        """The known words, pieces and sentences behind one word's vector.

        :param contexts: The word's sentences.
        """
        if not isinstance(word, str):
            raise InputError(f"explain takes one word, not a {type(word).__name__}. Pass a string.")
        words, given = self._checked([word], [() if contexts is None else contexts])
        record = self.predictor.run(
            words, given, ignore_known=ignore_known, correct_typos=correct_typos, explain=True
        )
        return explain(record, self.predictor, correct_typos)[0]

    def augment(
        self,
        words: Iterable[str] = (),
        contexts: WordContexts = None,
        *,
        correct_typos: bool = True,
        min_confidence: float = 0.0,
    ) -> "KeyedVectors":
        """The table as a plain ``KeyedVectors``, then rows for these and the remembered words."""
        require_package("gensim", "A KeyedVectors")
        from .adapters.gensim import augmented

        return augmented(self, words, contexts, correct_typos, min_confidence)

    def keyed_vectors(self) -> "KeyedVectors":
        """The table as a ``KeyedVectors`` that imputes any word on look-up."""
        require_package("gensim", "A KeyedVectors")
        from .adapters.gensim import ImputingKeyedVectors

        return ImputingKeyedVectors(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write ``path/imputer``, and bring along the exports and the report that are beside it."""
        from .updating import save

        save(self, Path(path), load)

    @cached_property
    def _texts(self) -> Texts:
        return Texts(self.lexicon, self.predictor, self.memory)

    def _checked(
        self, words: Iterable[str], contexts: WordContexts | Contexts
    ) -> tuple[list[str], Given | None]:
        words = as_words(words)
        if contexts is None or isinstance(contexts, Contexts):
            return words, contexts
        return words, Sentences(words, as_sentences(words, contexts), self.lexicon, self.lang)


def load(path: str | os.PathLike[str]) -> Imputer:
    """Open a model folder, as ``oov-vectors fit`` or :meth:`Imputer.save` wrote it."""
    return Imputer(**read_imputer(find_imputer(Path(path))))
