"""GRM's layers against dense calculations of their equations, and its graph."""

import dataclasses
import math
import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch.nn.functional import elu, layer_norm, leaky_relu, prelu
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.evaluation.rendering import render_report
from oov_vectors.layers.running import infer, to_device
from oov_vectors.models.grm.graph import PieceGraph
from oov_vectors.models.grm.layers import GraphAttention, Readout
from oov_vectors.models.grm.network import GrmNetwork, nt_xent
from oov_vectors.models.grm.settings import GrmSettings
from oov_vectors.models.grm.train import Positives, synonym_sets
from oov_vectors.queries import Queries
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table
from oov_vectors.text.wordpieces import learn_wordpieces

PAPER = GrmSettings.of("paper", {})


@pytest.fixture(scope="module")
def graph(toy):
    lexicon = Lexicon.of(toy.table)
    return PieceGraph.of(lexicon, learn_wordpieces(dict.fromkeys(lexicon.forms, 1), 200))


def known(graph, ids):
    return Queries.of([graph.lexicon.forms[word] for word in ids], np.array(ids))


def random_network(graph, **changes):
    torch.manual_seed(0)
    network = GrmNetwork(dataclasses.replace(PAPER, **changes), graph).eval()
    for name, tensor in network.state_dict().items():
        if "norm" in name and tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5)
        elif "bias" in name:
            tensor.normal_()
    return network


def batch_norm(norm, states):
    return (states - norm.running_mean) / (norm.running_var + 1e-5).sqrt() * norm.weight + norm.bias


def dense_characters(layer, ids):
    x = layer.embedding.weight[ids[ids > 0]]
    attended = torch.softmax(x @ x.T / x.shape[1] ** 0.25, 1) @ x
    total = (x + layer_norm(attended, x.shape[1:], layer.norm.weight, layer.norm.bias)).sum(0)
    return total / total.norm()


def dense_gat(layer, h, positions, use_positions):
    width, wh = h.shape[1], h @ layer.transform.weight.T
    a1, a2 = layer.score.weight
    scores = leaky_relu((wh @ a1)[:, None] + (wh @ a2)[None], 0.2)
    alpha = torch.softmax(scores.masked_fill(positions == 0, -math.inf), 1)
    angles = positions[:, :, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    encodings = torch.stack([angles.sin(), angles.cos()], 3).flatten(2) * use_positions
    received = (alpha[:, :, None] * (wh[None] + encodings)).sum(1)
    return batch_norm(layer.norm, elu(received + h + layer.bias))


@pytest.mark.parametrize(
    "ablation",
    [
        {},
        {"readout": False},
        {"mask": False},
        {"n_related": 0},
        {"self_attention": False},
        {"position_embeddings": False},
    ],
    ids=str,
)
@torch.no_grad()
def test_every_layer_follows_its_equation(graph, ablation):
    network, settings = random_network(graph, **ablation), dataclasses.replace(PAPER, **ablation)
    queries = Queries.of(["bakodulu-ness", "zomi", "tepavuing"])
    graphs = to_device(graph.draw(queries, settings.n_related, None), torch.device("cpu"))
    edges = graphs.edges, graphs.positions
    positions = torch.zeros(2 * [int(graphs.edges.max()) + 1])
    positions[graphs.edges[1], graphs.edges[0]] = graphs.positions.float()

    targets = torch.zeros(3, graph.lexicon.width)
    if settings.self_attention:
        targets = torch.stack(
            [dense_characters(network.characters, ids) for ids in graphs.characters]
        )
    others = np.concatenate(
        [graph.vectors[graphs.pieces], graph.lexicon.centred(graphs.related.numpy())]
    )
    features = torch.cat([targets, torch.tensor(others)])
    torch.testing.assert_close(network.node_features(graphs, features[3:]), features)

    h0 = batch_norm(network.norm, features)
    h1 = dense_gat(network.first, h0, positions, settings.position_embeddings)
    torch.testing.assert_close(network.first(h0, *edges)[0], h1, atol=1e-4, rtol=1e-4)
    h1 = prelu(h1, network.activation.weight)
    h2 = dense_gat(network.second, h1, positions, settings.position_embeddings)
    torch.testing.assert_close(network.second(h1, *edges)[0], h2, atol=1e-4, rtol=1e-4)

    expected = torch.cat([h0, h1, h2], 1) @ network.fuse.weight.T + network.fuse.bias
    if settings.readout:
        u = prelu(expected, network.readout.activation.weight) @ network.readout.inner.weight.T
        u[:3] *= not settings.mask
        degrees = (positions > 0).sum(1)
        adjacency = (positions > 0) / (degrees[:, None] * degrees[None]).sqrt()
        expected = adjacency @ u @ network.readout.outer.weight.T + network.readout.outer.bias
    torch.testing.assert_close(network(graphs).vectors, expected[:3], atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_a_graph_of_three_nodes_worked_by_hand():
    """A target (1, 0), its one piece (0, 1), and a related word (2, 0). Each map is the identity.

    The piece scores its neighbours by their first entry: 1, 0 and 2, whose softmax is 0.2447,
    0.0900 and 0.6652. The vectors then sum to (1.5752, 0.0900). Position p is (sin p, cos p), so
    the positions 4, 3 and 5 sum to (-0.8104, -0.0604). Adding the piece itself gives the output.
    """
    states = torch.tensor([[1.0, 0], [0, 1], [2, 0]])
    edges = torch.tensor([[0, 1, 2, 1, 1, 0, 2], [1, 1, 1, 0, 2, 0, 2]])
    layer = GraphAttention(2, dropout=0.6, use_positions=True).eval()
    layer.transform.weight[:], layer.score.weight[:] = torch.eye(2), torch.tensor([[0, 0], [1, 0]])
    output, attention = layer(states, edges, torch.tensor([4, 3, 5, 4, 5, 3, 3]))
    assert attention[:3].tolist() == pytest.approx([0.2447, 0.0900, 0.6652], abs=2e-4)
    assert output[1].tolist() == pytest.approx([0.7648, 1.0296], abs=2e-4)

    # The target has degree 2 and the piece 3. Unmasked, the target adds itself over its degree.
    for mask, expected in ((True, [0, 6**-0.5]), (False, [1 / 2, 6**-0.5])):
        readout = Readout(2, 2, mask=mask)
        readout.inner.weight[:] = readout.outer.weight[:] = torch.eye(2)
        readout.outer.bias.zero_()
        assert readout(states[:2], edges, torch.tensor([0]), 3)[0].tolist() == pytest.approx(
            expected
        )


def test_the_report_draws_a_words_graph_with_its_text_escaped(fitted):
    report = (imputer := fitted("grm")).report
    graph = report["graph"]
    assert "".join(piece["text"].lstrip("#") for piece in graph["pieces"]) == graph["word"]
    assert sum(piece["weight"] for piece in graph["pieces"]) == pytest.approx(1)
    page = render_report(replace(imputer, report=report | {"graph": graph | {"word": "<b>&"}}))
    [svg] = re.findall("<svg.*</svg>", page, re.DOTALL)
    drawn = "".join(ElementTree.fromstring(svg).itertext())
    linked = [f"{w['weight']:.2f} {w['text']}" for piece in graph["pieces"] for w in piece["words"]]
    assert linked
    assert all(text in drawn for text in ["<b>&", *linked])
    assert "<svg xmlns" not in render_report(fitted("ngram"))


def test_the_loss_follows_its_equation():
    pooled = torch.randn(6, 5, generator=torch.Generator().manual_seed(0))
    scores = (torch.cosine_similarity(pooled[:, None], pooled[None], dim=2) / 0.07).exp()
    others = [sum(scores[x, z] for z in range(6) if z != x) for x in range(6)]
    expected = sum(-math.log(scores[x, (x + 3) % 6] / others[x]) for x in range(6)) / 6
    assert nt_xent(pooled[:3], pooled[3:], 0.07).item() == pytest.approx(expected, rel=1e-4)


def test_edges_carry_the_pieces_place_in_each_word(graph):
    word = graph.lexicon.ids[graph.lexicon.forms[400]]
    graphs = graph.draw(known(graph, [word]), 3, np.random.default_rng(0))
    pieces = graphs.pieces.tolist()
    forms = {0: graph.lexicon.forms[word]}
    forms |= {1 + len(pieces) + n: graph.lexicon.forms[w] for n, w in enumerate(graphs.related)}
    links = {(a, b): p for a, b, p in zip(*graphs.edges.tolist(), graphs.positions, strict=True)}
    assert word not in graphs.related
    for (source, destination), position in links.items():
        assert links[destination, source] == position
        if source == destination:
            assert position == 3
        elif source in forms:
            split = graph.wordpieces.split(forms[source])
            assert position == (5 + split.index(pieces[destination - 1]) if split[1:] else 4)
    assert max(Counter(b for a, b in links if a > len(pieces) >= b).values()) == 3


def test_related_words_are_drawn_uniformly(graph):
    piece = graph.wordpieces.pieces.index("##ing")
    word = next(w for w in graph.lexicon.forms if graph.wordpieces.split(w)[-1] == piece)
    graphs = graph.draw(Queries.of([word] * 2000), 10, np.random.default_rng(0))
    piece_nodes = 2000 + np.flatnonzero(graphs.pieces == piece)
    first_word = 2000 + len(graphs.pieces)
    linked = graphs.edges[
        0, np.isin(graphs.edges[1], piece_nodes) & (graphs.edges[0] >= first_word)
    ]
    counts = np.unique(graphs.related[linked - first_word], return_counts=True)[1]
    assert len(counts) == np.diff(graph.starts)[piece]
    assert counts.sum() == 20_000
    assert counts.std() < 1.5 * counts.mean() ** 0.5


def test_positives_are_mixed_as_the_settings_say(graph):
    forms, targets = graph.lexicon.forms, [300, 301] * 2000
    graphs = graph.draw(known(graph, targets), 10, rng := np.random.default_rng(0))

    def drawn(settings):
        positives = Positives(settings, graph.lexicon, [[forms[300], "Apple", "absent"]])
        return positives.draw(np.array(targets), graphs, rng).reshape(-1, 2).T

    with_synonym, without = drawn(PAPER)
    assert (with_synonym == graph.lexicon.ids["apple"]).mean() == pytest.approx(0.182, abs=0.03)
    assert (with_synonym == 300).mean() == pytest.approx(0.182, abs=0.03)
    assert (without == 301).mean() == pytest.approx(0.222, abs=0.03)
    assert (drawn(dataclasses.replace(PAPER, augmentation=False)).T == [300, 301]).all()


def test_synonyms_come_from_a_file_or_their_absence_is_explained(tmp_path, caplog):
    (path := tmp_path / "synonyms.txt").write_text("big large\nNew York, Gotham\n")
    assert synonym_sets(path, "de") == [["big", "large"], ["New York", "Gotham"]]
    assert synonym_sets(None, "de") == []
    assert "--synonyms" in caplog.text


def test_a_tables_own_pieces_never_give_a_word_its_own_row(toy):
    endings = Table.of(
        ["##s", "##ed", *(f"##{c}" for c in "abcdefghijklmnopqrtuvwxyz")], toy.table.vectors[:27]
    )
    pieces = Table.of(toy.table.keys + endings.keys, np.r_[toy.table.vectors, endings.vectors])
    lexicon = Lexicon.of(dataclasses.replace(toy.table, pieces=pieces))
    held_out, stem = toy.stems[:2]
    graph = PieceGraph.of(lexicon.subset(np.array(lexicon.forms) != held_out), [])
    assert held_out not in graph.wordpieces.pieces
    assert [graph.wordpieces.pieces[p] for p in graph.wordpieces.split(f"{stem}ed")] == [
        stem,
        "##ed",
    ]
    assert stem not in [graph.wordpieces.pieces[p] for p in graph.wordpieces.split(stem)]


def test_the_paper_preset_trains(toy, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text(" ".join(toy.stems[:3]))
    settings = {"n_pieces": QUICK_SETTINGS["grm"]["n_pieces"], "batch_size": 32, "epochs": 2}
    options = {"preset": "paper", "settings": settings, "synonyms": path, "compare": False}
    [stage] = oov_vectors.fit(toy.table, model="grm", **options).report["training"]
    assert np.mean(stage["losses"][-10:]) < np.mean(stage["losses"][:10])


def test_piece_vectors_come_from_the_corpus_and_are_saved(toy, tmp_path):
    settings = QUICK_SETTINGS["grm"] | {"epochs": 1, "piece_vectors": "both"}
    imputer = oov_vectors.fit(
        toy.table, model="grm", corpus=toy.corpus, settings=settings, compare=False
    )
    assert imputer.model.graph.trained.any(1).sum() > 50
    imputer.save(tmp_path)
    np.testing.assert_array_equal(
        oov_vectors.load(tmp_path).impute(toy.unseen), imputer.impute(toy.unseen)
    )


def test_a_users_pieces_are_used_or_refused_with_the_cause(toy, tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = [*letters, *(f"##{letter}" for letter in letters), "##ING"]
    (path := tmp_path / "vocab.txt").write_text("\n".join(["[UNK]", *pieces]))
    options = {"model": "grm", "pieces": path, "epochs": 1, "compare": False}
    options["settings"] = {"synonym_positives": 0}
    used = oov_vectors.fit(toy.table, **options).explain("qzing").pieces
    assert {piece.text for piece in used} == {"q", "##z", "##ing"}
    path.write_text("\n".join(letters))
    with pytest.raises(oov_vectors.OovVectorsError, match="begins with ##"):
        oov_vectors.fit(toy.table, **options)


def test_the_fast_preset_links_each_piece_to_the_likest_words_with_its_letters(toy, fitted):
    model = fitted("grm").model
    for word in list(toy.unseen)[:20]:
        pieces = model.word_graph(word)["pieces"]
        for piece in pieces:
            assert len(piece["words"]) <= model.settings.n_related
            assert all(piece["text"].lstrip("#") in linked["text"] for linked in piece["words"])
        assert word[:6] in [linked["text"] for linked in pieces[0]["words"]]


def test_the_explanations_weights_are_those_of_the_readout(toy, fitted):
    imputer, word = fitted("grm"), next(iter(toy.unseen))
    model = imputer.model
    graphs = model.graph.draw(Queries.of([word]), model.settings.n_related, None)
    shares = infer(model.network, graphs).shares[len(graphs.pieces) :]
    related = [model.graph.lexicon.words[word] for word in graphs.related]
    expected = dict(zip(related, shares.tolist(), strict=True))
    assert dict(imputer.explain(word).words) == pytest.approx(expected, abs=1e-5)


def test_related_words_earn_their_place(toy, fitted):
    settings = QUICK_SETTINGS["grm"] | {"n_related": 0}
    without = oov_vectors.fit(toy.table, model="grm", settings=settings, compare=False)
    assert fitted("grm").report["cosine"]["grm"] > without.report["cosine"]["grm"] + 0.03
