"""A table with some real words in it, each near the others of its topic, among made-up ones."""

import numpy as np
from toy import Toy

from oov_vectors.tables.table import Table

FUNCTION_WORDS = "the not to is my we # @ http a of and gave with"
TOPICS = {
    "health": "blood pressure high nurse patient aspirin hungry dose",
    "sport": "world cup football goal left Olympic coach",
    "computers": "max retry count working networking wifi server receive delivery",
    "society": "black lives matter venom pouting face flag",
    "chinese": "病毒 疫苗 医院 症",
}
MISSPELT_KEYS = {"recieve": "receive"}
INFLECTED_KEYS = {"patients": "patient"}


def english_table():
    toy, rng = Toy(n_stems=200, width=96, noise=0.8), np.random.default_rng(0)
    rows = {word: rng.normal(size=96) for word in FUNCTION_WORDS.split()}
    for words in TOPICS.values():
        topic = rng.normal(size=96)
        rows |= {word: 0.8 * topic + 1.2 * rng.normal(size=96) for word in words.split()}
    rows = {word: row + 1 for word, row in rows.items()}
    rows |= {key: toy.table.lookup([key])[0] for key in toy.table.keys if key not in rows}
    rows["venom"] = rows.pop("venom")  # which is rare
    for key, word in (MISSPELT_KEYS | INFLECTED_KEYS).items():
        rows[key] = rows[word] + 0.7 * rng.normal(size=96)
    return Table.of(rows, np.array(list(rows.values()), np.float32))
