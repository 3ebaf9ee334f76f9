import numpy as np
import pytest
from gensim.models import KeyedVectors


@pytest.fixture(scope="module")
def unseen(toy):
    return list(toy.unseen)[:3]


@pytest.fixture(scope="module")
def known(toy):
    return toy.stems[:3]


@pytest.fixture(scope="module")
def imputing(imputer):
    return imputer.keyed_vectors()


@pytest.fixture(scope="module")
def plain(imputer, unseen):
    """gensim's own answers, once the unseen words have rows."""
    return imputer.augment(unseen)


def test_augmenting_appends_each_new_word_once(imputer, toy, unseen, known, caplog):
    vectors = imputer.augment([*unseen, *known, "", *unseen])
    assert type(vectors) is KeyedVectors
    assert vectors.index_to_key == [*toy.table.keys, *unseen]
    np.testing.assert_array_equal(vectors.vectors[: len(toy.table)], toy.table.vectors)
    np.testing.assert_allclose(vectors[unseen], imputer.impute(unseen), atol=1e-5)
    assert "''" in caplog.text


def test_plain_vectors_can_be_searched_exported_and_grown_at_once(tmp_path, toy, imputer):
    vectors = imputer.augment([word := next(iter(toy.unseen))])
    [stem] = [stem for stem in toy.stems if word.startswith(stem)]
    assert vectors.most_similar(word, topn=1)[0][0].startswith(stem)
    assert vectors.get_vecattr(word, "count") == 1
    vectors.save_word2vec_format(str(tmp_path / "out.txt"))
    lines = (tmp_path / "out.txt").read_text("utf-8").splitlines()[1:]
    assert [line.rsplit(" ", toy.table.width)[0] for line in lines] == vectors.index_to_key
    with pytest.warns(UserWarning, match="Adding single vectors"):
        assert vectors.add_vector("more", vectors[word]) == len(toy.table) + 1
    assert not np.shares_memory(imputer.augment([]).vectors, toy.table.vectors)


QUESTIONS = {
    "index": lambda kv, u, k: kv[u[0]],
    "index by list": lambda kv, u, k: kv[[u[0], k[0], 5, u[1], u[0]]],
    "get_vector": lambda kv, u, k: [kv.get_vector(word, norm=True) for word in (u[0], k[0])],
    "similarity": lambda kv, u, k: kv.similarity(u[0], u[1]),
    "n_similarity": lambda kv, u, k: kv.n_similarity([u[0], k[0]], [u[1], k[1]]),
    "distances": lambda kv, u, k: kv.distances(u[0], [k[0], u[1]]),
    "distances to all": lambda kv, u, k: kv.distances(kv[u[0]])[:500],
    "get_mean_vector": lambda kv, u, k: kv.get_mean_vector([*u, k[0]]),
    "doesnt_match": lambda kv, u, k: (u + k).index(kv.doesnt_match(u + k)),
    "centrality": lambda kv, u, k: [score for score, _ in kv.rank_by_centrality(u + k)],
    "wmdistance": lambda kv, u, k: kv.wmdistance([u[0], k[0]], [u[1], u[2], k[1]]),
    "vectors_for_all": lambda kv, u, k: kv.vectors_for_all([*u, *k, *u]).vectors,
    "with attributes": lambda kv, u, k: kv.vectors_for_all(u + k, copy_vecattrs=True).vectors,
    "most_similar": lambda kv, u, k: kv.most_similar([u[0], k[0]], u[1], topn=None)[:500],
    "cosmul": lambda kv, u, k: kv.most_similar_cosmul([u[0], k[0]], topn=None)[:500],
}


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
@pytest.mark.parametrize("question", QUESTIONS)
def test_unseen_words_answer_as_if_they_had_rows(imputing, plain, unseen, known, question):
    ask = QUESTIONS[question]
    np.testing.assert_allclose(ask(imputing, unseen, known), ask(plain, unseen, known), atol=1e-5)


def test_searches_find_only_the_tables_words(imputing, plain, unseen, known):
    def without_unseen(words):
        return [word for word in words if word not in unseen]

    nearest = without_unseen(word for word, _ in plain.most_similar(unseen[0]))
    assert [word for word, _ in imputing.most_similar(unseen[0], topn=5)] == nearest[:5]
    for pair in [(unseen[0], known[1]), (known[0], unseen[1])]:
        assert imputing.closer_than(*pair) == without_unseen(plain.closer_than(*pair))


def test_membership_follows_fasttext(imputing, unseen, known):
    assert unseen[0] in imputing
    assert not imputing.has_index_for(unseen[0])
    assert imputing.has_index_for(known[0])
    assert len(imputing) not in imputing
    assert imputing.vectors_for_all(unseen + known, allow_inference=False).index_to_key == known


@pytest.mark.filterwarnings("error")
def test_a_word_with_nothing_to_go_on_gives_no_nan(imputing, known):
    assert not imputing.get_vector("", norm=True).any()
    assert imputing.similarity("", known[0]) == 0
    assert imputing.distances("", known).tolist() == [1, 1, 1]
    assert np.isfinite(imputing.get_mean_vector(["", known[0]])).all()


def test_the_imputers_rows_cannot_be_changed_through_gensim(imputing):
    with pytest.raises(ValueError, match="read-only"):
        imputing.unit_normalize_all()


@pytest.mark.parametrize("mmap", [None, "r"])
def test_saved_vectors_still_impute(tmp_path, imputing, unseen, mmap):
    imputing.save(str(tmp_path / "out.kv"), sep_limit=1)
    loaded = KeyedVectors.load(str(tmp_path / "out.kv"), mmap=mmap)
    np.testing.assert_allclose(loaded[unseen], imputing[unseen], atol=1e-5)


def test_a_word2vec_file_loads_as_plain_vectors(imputer, keyed_vectors, tmp_path):
    keyed_vectors.vectors_for_all(["the", "of"]).save_word2vec_format(
        path := str(tmp_path / "v.txt")
    )
    assert imputer.keyed_vectors().load_word2vec_format(path).index_to_key == ["the", "of"]
