"""A BERT small enough to build for each test, whose whole words are a toy table's."""

import string

import torch
from toy import ENDINGS

SPECIAL_TOKENS = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def save_tiny_bert(toy, folder, **settings):
    """Save it as the real one is: with every head's weights, under the name of one head."""
    from transformers import BertConfig, BertForPreTraining, BertTokenizerFast

    words = [key for key in toy.table.keys if key.isascii() and key.islower()]
    letters = [letter for letter in string.ascii_lowercase + ".,-" if letter not in words]
    endings = dict.fromkeys([*ENDINGS[1:], *string.ascii_lowercase])
    tokens = [*SPECIAL_TOKENS, *words, *letters, *(f"##{ending}" for ending in endings)]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(tokens))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)

    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=toy.table.width,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=64,
        **settings,
    )
    torch.manual_seed(0)
    model = BertForPreTraining(config)
    with torch.no_grad():
        rows = model.get_input_embeddings().weight[len(SPECIAL_TOKENS) :]
        rows[: len(words)] = torch.from_numpy(toy.table.lookup(words))
        model.get_output_embeddings().bias.normal_()
    model.save_pretrained(folder)
    config.architectures = ["BertForMaskedLM"]
    config.save_pretrained(folder)
    return folder
