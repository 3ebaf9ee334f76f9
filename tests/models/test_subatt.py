import dataclasses

import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.corpus.contexts import Contexts
from oov_vectors.errors import InputError
from oov_vectors.layers.blocks import Dropout
from oov_vectors.layers.running import to_device
from oov_vectors.models.subatt.encoder import Encoder, EncoderLayer, Packing, count_heads
from oov_vectors.models.subatt.network import Inputs, SubAttNetwork
from oov_vectors.models.subatt.settings import SubAttSettings
from oov_vectors.models.subatt.subwords import Folds

CPU = torch.device("cpu")


def test_a_packed_layer_equals_torchs_own_on_each_sequence():
    torch.manual_seed(0)
    layer = EncoderLayer(12, inner_width=12, n_heads=3, dropout=0, residual_dropout=0)
    reference = torch.nn.TransformerEncoderLayer(12, 3, 24, dropout=0)
    reference.self_attn.in_proj_weight, reference.self_attn.in_proj_bias = (
        layer.project.parameters()
    )
    reference.self_attn.out_proj = layer.merge
    reference.linear1, reference.linear2 = layer.feed_forward[0], layer.feed_forward[3]
    sizes = [3, 0, 1, 5]
    states, packing = torch.randn(9, 12), to_device(Packing.of(np.array(sizes)), CPU)
    sequences = [sequence for sequence in states.split(sizes) if len(sequence)]
    torch.testing.assert_close(layer(states, packing), torch.cat(list(map(reference, sequences))))
    received = torch.cat([reference.self_attn(s, s, s)[1].mean(0) for s in sequences])
    torch.testing.assert_close(layer.attention_received(states, packing), received)


@torch.no_grad()
def test_the_network_follows_its_equations(fitted, toy):
    model = fitted("subatt").model
    lexicon, word = model.lexicon, toy.stems[0] + "ish"
    torch.manual_seed(0)
    network = SubAttNetwork(SubAttSettings.of("paper", {}), lexicon, 0, model.network.pretrained)
    network.eval().slot_weights.uniform_(0.5, 1.5)
    sentences = [["the", word, "odd", toy.stems[1]], [toy.stems[2], "of", "a", word]]
    bags = model.vocabulary.bags([word])
    contexts = Contexts.of([word], [sentences], ids=lexicon.ids)

    def encode(encoder, states):
        for layer in encoder.layers:
            states = layer(states, to_device(Packing.of(np.array([len(states)])), CPU))
        return states.mean(0)

    def embed(sentence):
        ids = np.array([lexicon.ids[token] for token in sentence if token in lexicon.ids])
        tokens = torch.tensor(lexicon.centred(ids)) * lexicon.width**0.5
        return tokens * network.slot_weights[: len(ids)] + network.encodings[: len(ids)]

    encoded = torch.stack([encode(network.token_encoder, embed(s)) for s in sentences])
    from_context = encode(network.context_encoder, encoded)
    from_spelling = encode(
        network.subword_encoder, network.ngram_vectors(torch.tensor(bags.ngrams))
    )
    gate = network.gate(torch.cat([from_spelling, from_context])).sigmoid()
    output = network(to_device(Inputs.of(bags, contexts, 12), CPU))
    torch.testing.assert_close(output.vectors[0], gate * from_spelling + (1 - gate) * from_context)


@torch.no_grad()
def test_sorting_sequences_into_groups_changes_no_mean():
    torch.manual_seed(0)
    encoder = Encoder(2, 8, inner_width=8, n_heads=2, dropout=0, residual_dropout=0)
    sizes = np.random.default_rng(0).integers(40, size=200)
    states = torch.randn(sizes.sum(), 8)
    singly = [
        encoder(part, to_device(Packing.of(np.array([len(part)])), CPU))
        for part in states.split(sizes.tolist())
    ]
    together = encoder(states, to_device(Packing.of(sizes), CPU))
    torch.testing.assert_close(together, torch.cat(singly))


def test_attention_never_trains_on_ngrams_that_were_fitted_to_its_target(fitted):
    lexicon, targets = fitted("subatt").lexicon, np.arange(100, 400)

    def ngram_vectors(known):
        folds = Folds.by_ridge(known, targets, SubAttSettings())
        return [folds.vectors[folds.bags(known, np.array([word])).ngrams] for word in (200, 201)]

    rows = lexicon.table.vectors.copy()
    rows[lexicon.rows[200]] *= -5
    changed = dataclasses.replace(lexicon, table=dataclasses.replace(lexicon.table, vectors=rows))
    (own, other), (own_after, other_after) = ngram_vectors(lexicon), ngram_vectors(changed)
    assert np.array_equal(own, own_after)
    assert not np.array_equal(other, other_after)


def test_heads_adapt_to_the_width():
    assert [count_heads(width, 10) for width in (50, 96, 100, 300, 768, 101)] == [
        10,
        8,
        10,
        10,
        8,
        1,
    ]


def test_the_paper_preset_has_the_published_size(fitted):
    lexicon = fitted("subatt").lexicon
    vectors = np.zeros((len(lexicon.table.vectors), 400), np.float32)
    table = dataclasses.replace(lexicon.table, vectors=vectors)
    with torch.device("meta"):
        wide = dataclasses.replace(lexicon, table=table, mean=vectors[0])
        network = SubAttNetwork(SubAttSettings.of("paper", {}), wide, 0, None)
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(23e6, rel=0.01)


@pytest.mark.parametrize(
    "variant",
    [
        {"pretraining": "cosine", "pretraining_rate": 0.1, "decay": "plateau"},
        {"subword_layers": 0},
        {"pretraining": "none"},
        {"pretraining": "none", "subword_layers": 0},
    ],
    ids=str,
)
def test_the_papers_pretraining_and_its_ablations_learn_and_reload(toy, tmp_path, variant):
    settings = QUICK_SETTINGS["subatt"] | {"epochs": 2, "min_occurrences": 8} | variant
    imputer = oov_vectors.fit(
        toy.table, model="subatt", corpus=toy.corpus, settings=settings, compare=False
    )
    assert max(imputer.report["training"][-1]["validation"]) > 0.4
    imputer.save(tmp_path)
    np.testing.assert_allclose(
        oov_vectors.load(tmp_path).impute(toy.unseen), imputer.impute(toy.unseen), atol=1e-6
    )


def test_a_context_alone_is_enough(fitted, toy):
    vector = fitted("subatt").impute(["😀"], [[toy.sentence(2, np.random.default_rng(0), "😀")]])
    assert toy.cosines(vector, toy.topic_vectors + 1).argmax() == 2


def test_too_little_text_is_refused(toy):
    with pytest.raises(InputError, match="Give more text"):
        oov_vectors.fit(toy.table, model="subatt", corpus=toy.corpus[:3])


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.3)(torch.ones(100_001))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
