"""Tiny untrained models of each family, with their own kinds of tokenizer."""

import json
import random
import string

import torch
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer

COMMON = "the cat sat on mat and dog ran to big red hat".split()  # noqa: SIM905
WORDS = ["catnip", "dogma", "hatred"]
FAMILIES = ["bert", "gpt2", "roberta", "t5"]
_CHARACTERS = string.ascii_lowercase + ".,-"


def sentences(words, n_sentences=40):
    rng = random.Random(0)
    return [
        " ".join([*rng.choices(COMMON, k=3), words[n % len(words)], *rng.choices(COMMON, k=3)])
        for n in range(n_sentences)
    ]


def save_tiny(family, folder, **settings):
    import transformers

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _tokenizer(transformers, family, folder)
    tokenizer.save_pretrained(folder)
    # Large weights, so that neighbours matter to a token as they do after training.
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    encoder = {"intermediate_size": 32, "initializer_range": 0.1}
    t5 = {"d_ff": 32, "d_kv": 8, "num_decoder_layers": 1, "initializer_factor": 0.5}
    loader, own = {
        "bert": (transformers.AutoModelForMaskedLM, encoder),
        "roberta": (transformers.AutoModelForMaskedLM, encoder),
        "gpt2": (
            transformers.AutoModelForCausalLM,
            {"initializer_range": 0.1, "eos_token_id": 0, "bos_token_id": 0},
        ),
        "qwen2": (transformers.AutoModelForCausalLM, encoder | {"num_key_value_heads": 2}),
        "t5": (transformers.AutoModelForSeq2SeqLM, t5 | {"decoder_start_token_id": 0}),
    }[family]
    n_rows = len(tokenizer) + (8 if family == "t5" else 0)  # the real T5 has spare rows too
    config = transformers.AutoConfig.for_model(family, vocab_size=n_rows, **shape | own | settings)
    torch.manual_seed(0)
    model = loader.from_config(config)
    generator = torch.Generator().manual_seed(2)
    for name, weights in sorted(model.named_parameters()):
        # Versions of transformers draw different weights from one seed.
        if weights.dim() == 2 and family != "t5":
            weights.data.normal_(std=0.04 if "c_proj" in name else 0.1, generator=generator)
        # Trained positions change smoothly. Random ones would make noise of any shorter text.
        if "position_embeddings" in name or "wpe" in name:
            weights.data.zero_()
        # A trained decoder's last states have much in common.
        if "ln_f.bias" in name:
            weights.data.normal_(std=3, generator=generator)
        if name == "shared.weight":
            weights.data += torch.randn(weights.shape[1])
    model.save_pretrained(folder)
    return folder


def _tokenizer(transformers, family, folder):
    if family == "bert":
        special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        tokens = [*special, *COMMON, *_CHARACTERS, *(f"##{c}" for c in _CHARACTERS)]
        (folder / "vocab.txt").write_text("\n".join(tokens))
        return transformers.BertTokenizerFast.from_pretrained(folder)
    if family == "t5":
        vocab = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")]
        vocab += [(f"▁{word}", -3.0) for word in COMMON]
        vocab += [("maple", -6.0), *((c, -5.0) for c in f"▁{_CHARACTERS}")]
        state = json.loads(SentencePieceUnigramTokenizer(vocab).to_str())
        state["model"]["unk_id"] = 2
        (folder / "tokenizer.json").write_text(json.dumps(state))
        return transformers.T5TokenizerFast.from_pretrained(folder, extra_ids=0)
    is_roberta = family == "roberta"
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"] if is_roberta else ["<|endoftext|>"]
    trainee = ByteLevelBPETokenizer()
    trainee.train_from_iterator(sentences(COMMON), special_tokens=special, show_progress=False)
    trainee.save_model(str(folder))
    return transformers.AutoTokenizer.from_pretrained(
        folder, config=transformers.AutoConfig.for_model("roberta" if is_roberta else "gpt2")
    )
