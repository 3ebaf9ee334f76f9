"""The vectors are the same however the pipeline is run, saved or moved."""

import json
import pickle
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
from numpy.testing import assert_allclose
from spacy.cli.package import package
from spacy.tokens import Doc, DocBin

import oov_vectors
from oov_vectors.errors import ModelError, OutputError
from oov_vectors.exporting import write_pipeline
from oov_vectors_spacy import attach

# Every check of a new process is in this one script, because each process costs seconds.
IN_A_NEW_PROCESS = """
import json, multiprocessing, sys
import spacy

if __name__ == "__main__":
    spacy.blank("xx")
    imported = sorted(name for name in sys.modules if name.startswith(("oov_", "gensim")))
    sys.path.insert(0, sys.argv[1])
    import xx_toy

    nlp = xx_toy.load()
    multiprocessing.set_start_method("spawn")
    docs = nlp.pipe(sys.argv[2:], n_process=2, batch_size=3)
    print(json.dumps([imported, [[token.vector.tolist() for token in doc] for doc in docs]]))
"""


def vectors(docs):
    return np.array([[token.vector for token in doc] for doc in docs])


def from_bytes(nlp):
    return type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())


def size_of(folder):
    return sum(file.stat().st_size for file in folder.iterdir())


@pytest.fixture(scope="module")
def nlp(with_imputer):
    return with_imputer()


@pytest.fixture(scope="module")
def check(nlp, texts):
    """``check(docs)`` compares them with the texts as ``nlp`` gives them one at a time."""
    expected = vectors(map(nlp, texts))
    assert expected[:, 4].any(1).all()
    return lambda docs: assert_allclose(
        docs if isinstance(docs, np.ndarray) else vectors(docs), expected, atol=1e-5
    )


def test_batches(nlp, texts, check):
    check(nlp.pipe(texts, batch_size=5))
    check(list(nlp.pipe(texts[::-1]))[::-1])


def test_threads_that_race_to_open_the_model(model_folder, texts, check):
    nlp = spacy.blank("xx")
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    with ThreadPoolExecutor(6) as threads:
        check(threads.map(nlp, texts))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems spawn")
def test_forked_workers_after_torch_has_used_threads(fitted, texts, tmp_path):
    fitted("fusion").save(tmp_path)
    nlp = spacy.blank("xx")
    nlp.add_pipe("oov_imputer", config={"model": str(tmp_path)})
    torch.set_num_threads(2)
    try:
        torch.ones(2**20).exp()
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*W109")
            pairs = list(nlp.pipe(zip(texts, texts, strict=True), as_tuples=True, n_process=2))
    finally:
        torch.set_num_threads(1)
    assert [context for _, context in pairs] == texts
    assert_allclose(vectors(doc for doc, _ in pairs), vectors(nlp.pipe(texts)), atol=1e-5)


def test_a_renamed_moved_and_packaged_pipeline_in_spawned_workers(
    with_table, model_folder, texts, check, tmp_path
):
    nlp = with_table()
    model = shutil.copytree(model_folder, tmp_path / "model")
    nlp.add_pipe("oov_imputer", name="guesser", config={"model": str(model)})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(model)
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    package(moved, tmp_path, name="toy", version="1.0", create_sdist=False)
    shutil.rmtree(moved)
    built = tmp_path / "xx_toy-1.0"
    assert "oov-vectors" in (built / "meta.json").read_text().replace("_", "-").split("require")[1]
    shutil.copy(built / "meta.json", built / "xx_toy")  # as its setup.py would

    (script := tmp_path / "script.py").write_text(IN_A_NEW_PROCESS)
    output = subprocess.check_output([sys.executable, script, built, *texts], timeout=300)
    imported, found = json.loads(output)
    check(np.array(found))
    assert not {"gensim", "oov_vectors.imputer", "oov_vectors_spacy.component"} & set(imported)


@pytest.mark.parametrize("copy", [from_bytes, lambda nlp: pickle.loads(pickle.dumps(nlp))])
@pytest.mark.parametrize("has_table", [True, False])
def test_copies_in_memory(with_table, model_folder, texts, check, copy, has_table):
    nlp = with_table() if has_table else spacy.blank("xx")
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    unused = copy(nlp)
    check(unused.pipe(texts))
    check(copy(unused).pipe(texts))


def test_saving_over_the_folder_that_it_was_loaded_from(nlp, texts, check, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    loaded.to_disk(tmp_path)
    check(loaded.pipe(texts))
    check(spacy.load(tmp_path).pipe(texts))


def test_the_component_alone_never_replaces_someone_elses_folder(nlp, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="not a saved imputer"):
        nlp.get_pipe("oov_imputer").to_disk(tmp_path)
    notes.unlink()
    nlp.get_pipe("oov_imputer").to_disk(tmp_path)
    assert "apple" in oov_vectors.load(tmp_path)


def test_the_training_free_model_is_saved_too(with_table, texts, tmp_path, caplog):
    nlp = with_table()
    nlp.add_pipe("oov_imputer")
    nlp.to_disk(tmp_path)
    caplog.clear()
    assert_allclose(vectors(spacy.load(tmp_path).pipe(texts)), vectors(nlp.pipe(texts)), atol=1e-5)
    assert not caplog.text


def test_rows_that_the_vocab_lacks_are_saved(with_table, toy, model_folder, texts, check, tmp_path):
    nlp = with_table(toy.table.keys[::2], toy.table.vectors[::2])
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    nlp.to_disk(tmp_path)
    check(spacy.load(tmp_path).pipe(texts))


def test_borrowed_rows_must_be_the_same_ones(nlp, with_table, toy):
    saved = nlp.to_bytes(exclude=["vocab"])
    rows = toy.table.vectors.copy()
    rows[7, 7] += 1e-3
    for other in (spacy.blank("xx"), with_table(toy.table.keys, rows)):
        other.add_pipe("oov_imputer")
        with pytest.raises(ModelError, match="its own vocab"):
            other.from_bytes(saved, exclude=["vocab"])


def test_the_exported_pipeline_holds_the_table_once(imputer, model_folder, texts, check, tmp_path):
    write_pipeline(imputer, tmp_path / "pipeline")
    nlp = spacy.load(tmp_path / "pipeline")
    check(nlp.pipe(texts))
    assert nlp.get_pipe("oov_imputer").imputer.table.vectors is nlp.vocab.vectors.data
    saving = size_of(model_folder / "imputer") - size_of(tmp_path / "pipeline" / "oov_imputer")
    assert saving > 0.99 * imputer.table.vectors.nbytes


def test_exporting_a_table_that_spacy_cannot_hold_as_it_is(toy, tmp_path):
    rows = toy.table.vectors.astype(np.float16)
    rows[0] = np.nan
    table = replace(toy.table, keys=[*toy.table.keys[:-1], "\udc80"], vectors=rows)
    write_pipeline(oov_vectors.fit(table, model="neighbours", compare=False), tmp_path / "out")
    doc = spacy.load(tmp_path / "out")("the apple")
    assert np.isfinite(doc.vector).all()
    assert_allclose(doc[1].vector, table.lookup(["apple"])[0])


@pytest.mark.filterwarnings("ignore:.*W109")
def test_docs_keep_their_vectors(nlp, texts, check):
    docs = list(nlp.pipe(texts))
    check(pickle.loads(pickle.dumps(docs)))
    check(doc.copy() for doc in docs)
    check(attach(Doc(nlp.vocab).from_bytes(doc.to_bytes())) for doc in docs)
    stored = DocBin(store_user_data=True).from_bytes(
        DocBin(store_user_data=True, docs=docs).to_bytes()
    )
    check(map(attach, stored.get_docs(nlp.vocab)))
    joined, size = attach(Doc.from_docs(docs)), len(docs[0])
    spans = [joined[start : start + size] for start in range(0, len(joined), size)]
    check(spans)
    check(attach(span.as_doc(copy_user_data=True)) for span in spans)
