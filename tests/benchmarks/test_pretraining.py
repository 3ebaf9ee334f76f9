from collections import Counter

import numpy as np

from benchmarks.pretraining import speller
from benchmarks.pretraining.spellings import Spellings
from oov_vectors._util.weights import Weights
from oov_vectors.corpus.contexts import Contexts
from oov_vectors.settings import Settings
from oov_vectors.spelling import scoring
from oov_vectors.spelling.pairs import Pairer
from oov_vectors.spelling.speller import Speller
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.training.loop import Trainer
from oov_vectors.vocabulary import Vocabulary


def test_the_package_mends_typos_with_the_weights_that_pretraining_gives(toy, monkeypatch):
    monkeypatch.setattr("benchmarks.pretraining.spellings._N_DRAWN", 500)
    lexicon = Lexicon.of(toy.table)
    pairer = Pairer(Vocabulary.of(lexicon), None, Pairer.measure(lexicon, None, {}))
    kinds = Spellings(lexicon, Counter(), {}).by_kind([], ())
    judge = Speller(pairer, Settings(), "xx")
    cases = {name: speller.cases_of(kinds[name], judge, None) for name in ("made_up", "keys")}
    weights = Weights(speller.train([(cases, 1)], 40, Trainer()))
    monkeypatch.setattr(scoring, "shipped_weights", lambda: weights)

    def corrections(examples):
        texts = [example.text for example in examples]
        places = np.arange(len(texts))
        return judge.decide(texts, lexicon.find(texts), Contexts.none(len(texts)), places)[0]

    typos = kinds["made_up"]
    assert np.mean(corrections(typos) == [typo.meant for typo in typos]) > 0.5
    assert np.mean(corrections(kinds["keys"]) >= 0) < 0.02
