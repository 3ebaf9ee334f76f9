"""Texts with one class each: a delimited file, or a folder with a file for each class."""

import re
from collections import Counter
from pathlib import Path

from oov_vectors._util.wording import listed, quoted
from oov_vectors.errors import InputError, logger
from oov_vectors.io.compression import head_of
from oov_vectors.io.conll import LABEL_HEADING
from oov_vectors.io.delimited import read_sheet
from oov_vectors.io.files import is_text, numbered_lines
from oov_vectors.io.folders import is_clutter, is_note, report_skipped

from .rows import Layout, text_and_label

_TEXT_HEADING = re.compile(r"(?i)(text|review|tweet|sentence|word)s?")
_HEADING = re.compile(f"{_TEXT_HEADING.pattern}|{LABEL_HEADING.pattern.removeprefix('(?i)')}")
_TEXTS_PER_CLASS = 5  # on average; from here on, a class of one is suspect
_SPLITS = {"train", "dev", "valid", "test"}


def read_classified(path: Path, layout: Layout) -> list[tuple[str, str]]:
    """Each text and its label."""
    texts = _read_folder(path, layout) if path.is_dir() else _read_columns(path, layout)
    sizes = Counter(label for _, label in texts)
    strays = [label for label, size in sizes.items() if size == 1]
    if strays and len(texts) >= _TEXTS_PER_CLASS * len(sizes):
        logger.warning(
            "%s: only one text has the label %s. Check for a typo, a heading or a total.",
            path,
            listed(strays),
        )
    return texts


def _read_columns(path: Path, layout: Layout) -> list[tuple[str, str]]:
    sheet = read_sheet(path, numbered_lines(path, layout.encoding), _HEADING.fullmatch, 2)
    if not sheet.sample:
        return []
    if len(sheet.columns) < 2:
        raise InputError(
            f"{path} has no label column. Put a tab between each text and its label, or give a "
            "folder with one file for each class."
        )
    by_length = sorted(sheet.columns, key=lambda n: (-sum(map(len, set(sheet.values(n)))), n))
    label = sheet.column(LABEL_HEADING, -1)
    if len(by_length) > 2 and label < 0 and not layout.label_column:
        raise InputError(f"{path} has {sheet.width} columns. Name the labels' with --label-column.")
    text = sheet.column(_TEXT_HEADING, next(n for n in by_length if n != label))
    if label < 0:
        label = next(n for n in by_length if n != text)
    columns = layout.columns(sheet, text, label)
    return [text_and_label(sheet, row, *columns) for row in sheet.regular() if row.fields]


def _read_folder(folder: Path, layout: Layout) -> list[tuple[str, str]]:
    """One text to a line. A class is named by what sets its file's name apart from the others'."""
    entries = sorted(folder.iterdir())
    candidates = (file for file in entries if not (is_clutter(file) or is_note(file)))
    files = [file for file in candidates if is_text(head_of(file), layout.encoding)]
    report_skipped(folder, sorted(set(entries) - set(files)), "what is not a class's file")
    if len(files) < 2:
        raise InputError(f"{folder} has fewer than two files. Give it one file for each class.")
    names = [file.name.split(".") for file in files]
    shared = set(names[0]).intersection(*names)
    labels = [next((part for part in name if part not in shared), name[0]) for name in names]
    if _SPLITS.intersection(labels):
        raise InputError(f"{folder} holds splits ({listed(labels)}), not classes. Name one file.")
    [(commonest, n_files)] = Counter(labels).most_common(1)
    if n_files > 1:
        alike = [file.name for file, label in zip(files, labels, strict=True) if label == commonest]
        raise InputError(
            f"{folder}: {listed(alike)} would all be the class {quoted(commonest)}. "
            "Join them into one file, or name each CLASS.txt with no other dot."
        )
    return [
        (line.text.strip(), label)
        for file, label in zip(files, labels, strict=True)
        for line in numbered_lines(file, layout.encoding)
        if line.text.strip()
    ]
