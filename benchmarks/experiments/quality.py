"""The suites, for our models on the whole table."""

from functools import partial

import oov_vectors

from ..jobs import Figures, Job
from ..suites import Suites
from ..workspace import Workspace

MODELS = ("fusion", "ngram", "neighbours", "subatt", "grm", "grm-unrelated")


def on_test_words(model: str, workspace: Workspace) -> Figures:
    suites = Suites(oov_vectors.load(workspace.model(model)), workspace)
    return suites.on_test_words(crw_counts=(0, 1, 128)) | {
        "confidence": suites.confidence(),
        "literal_confidence": suites.confidence(correct_typos=False),
    }


def on_similarity_sets(workspace: Workspace) -> Figures:
    imputer = oov_vectors.load(workspace.model("fusion-nobench"))
    return Suites(imputer, workspace).similarity(impute_all=False)


JOBS = [
    *(
        Job(f"quality/{m}", partial(on_test_words, m), needs=(f"fits/{m}", "contexts/test-words"))
        for m in MODELS
    ),
    Job("quality/similarity", on_similarity_sets, needs=("fits/fusion-nobench",)),
]
