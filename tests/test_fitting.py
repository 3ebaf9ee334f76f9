import dataclasses
from dataclasses import replace

import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import SettingsError, TableError
from oov_vectors.evaluation.rendering import render_report
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table
from oov_vectors.training.splits import split


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bert"}, "Choose from fusion"),
        ({"model": "subatt"}, "--corpus, or choose .* fusion"),
        ({"preset": "paper"}, "Only grm and subatt"),
        ({"settings": {"depth": 3}}, "no setting 'depth'"),
        ({"settings": {"batch_size": "big"}}, "takes int values"),
        ({"settings": {"frequency_damping": 2}}, "from 0 to 1"),
        ({"settings": {"n_relatives": 9}}, "no setting 'n_relatives'"),
        ({"model": "grm", "settings": {"decay": "fast"}}, "Choose from constant"),
        ({"device": "tpu"}, "Choose auto"),
        ({"seed": -1}, "seed"),
        ({"resume": True}, "nothing to resume"),
    ],
)
def test_bad_options_are_refused_before_the_table_is_read(options, message):
    with pytest.raises(SettingsError, match=message):
        oov_vectors.fit("no-such-table", **options)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
def test_a_missing_device_is_named(toy):
    with pytest.raises(SettingsError, match="no CUDA device"):
        oov_vectors.fit(toy.table, device="cuda")


def test_a_small_table_is_told_how_many_rows_it_needs(toy):
    with pytest.raises(TableError, match=r"50 usable rows.*at least 200"):
        oov_vectors.fit(Table.of(toy.table.keys[-50:], toy.table.vectors[-50:]))


@pytest.mark.parametrize("name", ["fusion", "grm", "subatt", "ngram", "neighbours"])
@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_float_types_and_bad_rows_are_fitted_without_changing_them(toy, name, dtype):
    rows = toy.table.vectors.astype(dtype)
    rows[20], rows[21, 3] = 0, np.nan
    rows.flags.writeable = False
    before, keys = rows.tobytes(), toy.table.keys
    settings = QUICK_SETTINGS[name] | ({"epochs": 1} if "epochs" in QUICK_SETTINGS[name] else {})
    corpus = toy.corpus if name == "subatt" else None
    imputer = oov_vectors.fit(
        Table.of(keys, rows), model=name, corpus=corpus, settings=settings, compare=False
    )
    assert not {keys[20], keys[21]} & set(imputer.lexicon.words)
    assert np.isfinite(imputer.impute([*keys[19:23], *toy.unseen])).all()
    assert rows.tobytes() == before


def test_held_out_rows_are_gone_in_every_role(toy):
    keys = toy.table.keys[10:]
    variants, aliases = [key.upper() for key in keys], [f"{key}2" for key in keys]
    table = Table(
        keys + variants + aliases, toy.table.vectors[10:], np.tile(np.arange(len(keys)), 3)
    )
    lexicon = Lexicon.of(table)
    words = split(lexicon, Corpus(toy.corpus).sample(lexicon, lang="en", per_word=8), seed=0)

    validation, test = set(words.validation.queries.words), set(words.test.queries.words)
    held_out = validation | test
    assert len(held_out) == len(validation) + len(test) > 100
    assert {form.removesuffix("2") for form in words.lexicon.forms} == set(keys) - held_out
    everyone = words.sample.contexts(np.arange(len(words.lexicon)))
    topic_of = {word: topic for topic, group in enumerate(toy.topic_words) for word in group}
    for window in [*everyone.windows[::50], *words.test.queries.contexts.windows]:
        seen = {words.lexicon.forms[word] for word in window[window >= 0]}
        assert len({topic_of[word] for word in seen}) == 1


def test_the_commonest_variant_follows_the_tables_counts(toy):
    counts = np.ones(len(toy.table), int)
    counts[toy.table.index["apple"]] = 9
    imputer = oov_vectors.fit(dataclasses.replace(toy.table, counts=counts), model="neighbours")
    assert imputer.explain("APPLE").words[0].text == "apple"


def test_fusion_eases_off_in_a_table_that_spelling_predicts(fitted, toy):
    shuffled = Table.of(toy.table.keys, np.random.default_rng(0).permutation(toy.table.vectors))
    settings = QUICK_SETTINGS["fusion"] | {"epochs": 1}
    unpredictable = oov_vectors.fit(shuffled, settings=settings, compare=False)
    assert unpredictable.model.settings.frequency_damping > 0
    assert fitted("fusion").model.settings.frequency_damping == 0


def test_the_report_sets_the_model_beside_the_baselines(fitted, toy):
    report = fitted("fusion").report
    assert list(report["cosine"]) == ["fusion", "mean vector", "nearest spelling", "n-grams"]
    assert report["not_beaten"] == []
    alone, *_, with_most = report["by_contexts"]
    assert with_most["cosine"]["fusion"] > alone["cosine"]["fusion"]
    assert 0.3 < with_most["cosine"]["à la carte"] < with_most["cosine"]["fusion"]
    barely = oov_vectors.fit(toy.table, model="grm", settings=QUICK_SETTINGS["grm"], epochs=1)
    assert "n-grams" in barely.report["not_beaten"]


def test_the_page_shows_words_as_text(fitted):
    report = (imputer := fitted("fusion")).report
    hostile = report["examples"]["good"][0] | {"word": "<script>", "neighbours": ["<img src=x>"]}
    examples = {"good": [hostile], "bad": []}
    page = render_report(replace(imputer, report=report | {"examples": examples}))
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<img" not in page
    for section in ("With sentences", "Can the confidence be trusted?", "Training"):
        assert "<td" in page.partition(f"<h2>{section}</h2>")[2].partition("<h2>")[0]
