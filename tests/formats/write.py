"""Write a tiny model of each kind in the current format. Run it once, when a format is new."""

import json
import sys
from pathlib import Path

import oov_vectors
from oov_vectors.persistence.folder import FORMAT

sys.path.insert(0, str(Path(__file__).parent.parent))
from toy import QUICK_SETTINGS, Toy

SMALLER = {
    "fusion": {
        "clue_width": 2,
        "hidden_width": 8,
        "context_epochs": 30,
        "learning_rate": 0.02,
        "adapt": False,
    },
    "subatt": {"inner_width": 8},
}

folder = Path(__file__).with_name(str(FORMAT))
folder.mkdir()
toy = Toy(n_stems=64, width=8)
stem = toy.stems[0]
words = [
    *list(toy.unseen)[:2],
    stem[:2] + stem[3:],
    f"{stem}-{toy.stems[1]}2",
    "qxjwhy",
    "APPLE",
    "😀",
]
contexts = [[], toy.corpus[:1], [f"The {words[2]} of {stem}."], [], toy.corpus[1:3], [], []]
answers = {"words": words, "contexts": contexts}
for name, settings in QUICK_SETTINGS.items():
    settings = settings | SMALLER.get(name, {})
    imputer = oov_vectors.fit(
        toy.table, model=name, corpus=toy.corpus, settings=settings, compare=False
    )
    imputer.save(folder / name)
    prediction = imputer.predict(words, contexts)
    answers[name] = {
        field: getattr(prediction, field).astype(float).round(6).tolist()
        for field in ("vectors", "confidences")
    }
(folder / "answers.json").write_text(json.dumps(answers) + "\n")
