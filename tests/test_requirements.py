"""The declared ranges leave out the versions that are known not to work."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
DECLARED = [
    f"python{PROJECT['requires-python']}",
    *PROJECT["dependencies"],
    *PROJECT["optional-dependencies"]["transformers"],
]


@pytest.mark.parametrize(
    ("name", "broken", "working"),
    [
        ("python", "3.14.0", "3.13.0"),
        ("gensim", "4.3.2", "4.4.0"),
        ("torch", "2.5.1", "2.13.0"),
        ("transformers", "4.46.1", "4.57.1"),
        ("transformers", "5.0.0", "5.27.1"),
        ("transformers", "5.5.4", "5.6.0"),
    ],
)
def test_a_broken_version_is_left_out(name, broken, working):
    [allowed] = [r.specifier for r in map(Requirement, DECLARED) if r.name == name]
    assert broken not in allowed
    assert working in allowed
