import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import oov_vectors
from oov_vectors._util.wording import counted
from oov_vectors.errors import SettingsError

from . import options
from .output import say, say_json, warn

_N_SHOWN = 6
_TITLES = {"parts": "read as the words", "words": "words weighed", "pieces": "pieces weighed"}


def impute(
    folder: options.ModelFolder,
    named: Annotated[list[str] | None, Argument(metavar="[WORD]...")] = None,
    word_list: Annotated[
        Path | None, Option("--words", metavar="FILE", help="More words, one on each line.")
    ] = None,
    context: Annotated[
        list[str] | None, Option(metavar="SENTENCE", help="A sentence with the word. Repeatable.")
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many neighbours to show.")] = 5,
    explain: Annotated[bool, Option("--explain", help="Show what the model weighed.")] = False,
    ignore_known: Annotated[
        bool, Option("--ignore-known", help="Impute known words too, without their own rows.")
    ] = False,
    correct_typos: options.CorrectTypos = True,
    encoding: options.ListEncoding = None,
    as_json: options.Json = False,
) -> None:
    """Show the words nearest to each word's vector, and how far to trust it."""
    from oov_vectors.corpus.contexts import Sentences
    from oov_vectors.inputs import as_sentences
    from oov_vectors.prediction import explaining
    from oov_vectors.prediction.nearest import nearest_words

    words = [*(named or []), *options.read_words(word_list, encoding)]
    if not words:
        raise SettingsError("There are no words to impute. Name some, or give --words FILE.")
    imputer = oov_vectors.load(folder)
    if context and not imputer.reads_context:
        warn(f"Note: {imputer.model.name} reads spelling only, so --context has no effect.")
    contexts = [[s for s in context or [] if word in _words_in(s, words)] for word in words]
    predictor = imputer.predictor
    record = predictor.run(
        words,
        Sentences(words, as_sentences(words, contexts), imputer.lexicon, imputer.lang),
        ignore_known=ignore_known,
        correct_typos=correct_typos,
        explain=explain,
    )
    nearest = nearest_words(words, record.vectors, predictor, top)
    explanations = explaining.explain(record, predictor, correct_typos) if explain else []
    answers = []
    for number, word in enumerate(words):
        answer: dict[str, Any] = {
            "word": word,
            "source": record.sources[number].value,
            "confidence": round(float(record.confidences[number]), 4),
            "neighbours": _listed(nearest[number], "cosine"),
        }
        if word not in imputer and (term := imputer.terms.get(word)):
            answer["remembered"] = {"count": term.count, "definition": term.definition}
        if explain:
            answer["explanation"] = _as_data(explanations[number])
        answers.append(answer | {"vector": record.vectors[number].tolist()})
    if as_json:
        say_json(answers)
        return
    for answer in answers:
        _say_answer(answer)


def _words_in(sentence: str, words: list[str]) -> list[str]:
    """Those that stand in it whole; or else inside another word, as in Chinese; or else all."""
    text = sentence.casefold()
    inside = [word for word in words if word.casefold() in text]
    whole = [w for w in inside if re.search(rf"(?<!\w){re.escape(w.casefold())}(?!\w)", text)]
    return whole or inside or words


def _listed(items: Sequence[tuple[str, float]], measure: str = "weight") -> list[dict[str, Any]]:
    return [{"text": text, measure: round(value, 4)} for text, value in items]


def _as_data(explanation: Any) -> dict[str, Any]:
    weighed = {name: _listed(getattr(explanation, name)) for name in (*_TITLES, "sentences")}
    return {"rule": explanation.rule, "correction": explanation.correction, **weighed}


def _say_answer(answer: dict[str, Any]) -> None:
    if answer["source"] == "none":
        say(f"{answer['word']}: no vector, since there is nothing to go on")
        return
    say(f"{answer['word']}: {answer['source']}, confidence {answer['confidence']:.2f}")
    if term := answer.get("remembered"):
        source = counted(term["count"], "occurrence") if term["count"] else "your list"
        meaning = f", as {term['definition']}" if term["definition"] else ""
        say(f"  remembered from {source}{meaning}")
    say("  nearest: " + ", ".join(f"{n['text']} {n['cosine']:.2f}" for n in answer["neighbours"]))
    explanation = answer.get("explanation", {})
    if explanation.get("rule"):
        say(f"  rule: differs from {explanation['words'][0]['text']} only by {explanation['rule']}")
    elif answer["source"] == "imputed" and explanation:
        if explanation["correction"]:
            say(f"  read as a typo for: {explanation['correction']}")
        for name, title in _TITLES.items():
            if items := explanation[name][: None if name == "parts" else _N_SHOWN]:
                say(f"  {title}: " + ", ".join(f"{i['text']} {i['weight']:.0%}" for i in items))
        for item in explanation["sentences"][:_N_SHOWN]:
            say(f"  sentence weighed {item['weight']:.0%}: {item['text']}")
