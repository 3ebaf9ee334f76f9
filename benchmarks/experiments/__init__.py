"""The experiments. Each module lists its jobs."""

from . import (
    ablations,
    added_tokens,
    bert_cosine,
    bert_tagging,
    comparison,
    contexts,
    downstream,
    fasttext,
    fits,
    growth,
    loading,
    quality,
    skipgram,
    speed,
    stock,
    tables,
    taggers,
    wild,
)

_IN_ORDER = (
    tables,
    skipgram,
    contexts,
    fits,
    quality,
    wild,
    stock,
    speed,
    fasttext,
    comparison,
    ablations,
    downstream,
    taggers,
    bert_cosine,
    bert_tagging,
    added_tokens,
    growth,
    loading,
)
JOBS = [job for experiment in _IN_ORDER for job in experiment.JOBS]
