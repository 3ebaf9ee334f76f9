import json
import tarfile

import numpy as np
import pytest

from oov_vectors._util.arrays import cosines
from oov_vectors.errors import InputError
from oov_vectors.evaluation.tasks import (
    RareWords,
    RatedPair,
    read_analogies,
    read_pairs,
    read_rare_words,
    score_rare_words,
    score_similarity,
)
from oov_vectors_cli import main


@pytest.mark.parametrize(
    "text",
    [
        "a b 1.5\nc d 2\n",
        "word1\tword2\tPOS\tscore\r\na\tb\tN\t1.5\t9\r\n\r\nc\td\tV\t2",
        '# a comment\n"a", b ,1.5,\nc,d,2,\n,,,\n',
        "\ufeffa;b;1,5\nc;d;2\n",
    ],
)
def test_pairs_are_read_however_they_were_saved(tmp_path, text):
    (path := tmp_path / "pairs.txt").write_bytes(text.encode())
    assert read_pairs(path) == [("a", "b", 1.5), ("c", "d", 2)]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_pairs, "a b 1\nc d\n", "line 2: expected two words and a rating"),
        (read_pairs, "a\tb\t1\t7\nc\td\t\t7\n", "line 2"),
        (read_pairs, "", "no ratings"),
        (read_analogies, ": title\na b c\n", "line 2: expected four words"),
        (read_rare_words, "a b 1\nc d 2\n", "no sentences for 'b'"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, reader, text, message):
    (path := tmp_path / "data.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        reader(path)


def test_the_rating_may_come_first(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("score,word1,word2\n1.5,a,b\n2,7,d\n")
    assert read_pairs(path) == [("a", "b", 1.5), ("7", "d", 2)]


def test_a_first_line_without_a_rating_is_not_dropped_silently(tmp_path, caplog):
    (path := tmp_path / "pairs.txt").write_text("x y n/a\na b 1\nc d 2\n")
    assert len(read_pairs(path)) == 2
    assert "'x y n/a' for a header" in caplog.text


def test_evaluate_scores_similarity_and_analogies(model_folder, toy, tmp_path, capsys):
    vectors = {word: toy.table.lookup([word])[0] for word in toy.stems[:20]}
    vectors |= dict(list(toy.unseen.items())[:2])
    pairs = [
        f"{a} {b} {cosines(vectors[a], vectors[b])}" for a in vectors for b in vectors if a < b
    ]
    stems = [stem for stem in toy.stems if f"{stem}ed" in toy.table][:6]
    questions = [f"{a} {a}ed {c} {c}ed" for a in stems for c in stems if a != c]
    (tmp_path / "pairs").write_text("\n".join(pairs))
    (tmp_path / "questions").write_text("\n".join([": past", *questions]))

    def scores(*options):
        files = ["--similarity", f"{tmp_path}/pairs", "--analogy", f"{tmp_path}/questions"]
        with pytest.raises(SystemExit, match="0"):
            main(["evaluate", str(model_folder), *files, "--json", *options])
        return json.loads(capsys.readouterr().out).values()

    similarity, analogy = scores()
    assert (similarity["words"], similarity["unknown"]) == (22, 2)
    assert (analogy["items"], analogy["accuracy"]) == (30, 1)
    assert 1 > similarity["spearman"] > next(iter(scores("--impute-all")))["spearman"] > 0.7


def test_rare_words_gain_from_their_sentences(fitted, toy, tmp_path):
    rng, lines = np.random.default_rng(0), []
    (tmp_path / "context").mkdir()
    for topic, words in enumerate(toy.topic_words):
        for name in words[-3:]:
            sentences = [" ".join(toy.sentence(topic, rng, name)) for _ in range(4)]
            (tmp_path / "context" / f"{name}.txt").write_text("\n".join(sentences))
            lines += [f"{toy.topic_words[t][0]} {name} {int(t == topic)}" for t in range(4)]
    (tmp_path / "CRW-48.txt").write_text("\n".join(lines))
    unpacked = read_rare_words(tmp_path)
    with tarfile.open(tmp_path / "context.tar.gz", "w:gz") as archive:
        archive.add((tmp_path / "context").rename(tmp_path / "moved"), "context")
    assert read_rare_words(tmp_path) == unpacked
    scores = score_rare_words(fitted("fusion"), unpacked, counts=(0, 4))["spearman_by_contexts"]
    assert scores["4"] > scores["0"] + 0.3


def test_held_out_scores_leave_the_memory_aside(imputer, toy):
    rng, names = np.random.default_rng(0), ["qqxq", "wwjw", "hhyh", "ccxc"]
    sentences = {w: [toy.sentence(t, rng, w) for _ in range(8)] for t, w in enumerate(names)}
    pairs = [
        RatedPair(words[0], name, topic == own)
        for topic, words in enumerate(toy.topic_words)
        for own, name in enumerate(names)
    ]
    learnt = imputer.learn([sentence for group in sentences.values() for sentence in group])
    for score in (
        lambda model: score_similarity(model, pairs, impute_all=True),
        lambda model: score_rare_words(model, RareWords(pairs, sentences), counts=[0]),
    ):
        assert score(learnt) == score(learnt.forget())
    assert score_similarity(learnt, pairs, impute_all=False)["spearman"] > 0.6
