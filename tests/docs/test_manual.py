"""What the manual names must exist, and its lists must be complete."""

import json
import re
from dataclasses import asdict, fields
from importlib import import_module

import pytest
from pages import PAGES, ROOT, STUDIES, read_page, sections, table_rows
from typer.main import get_command

import oov_vectors
from oov_vectors.models import REGISTRY, model_class
from oov_vectors_cli.app import app

PYTHON = sections(read_page("docs/python.md"))
# Those of pip, torchrun and spaCy.
OTHERS_FLAGS = {"--no-deps", "--nproc-per-node", "--gpu-id", "--data"}


def names_in(cell):
    return re.findall(r"`(\w+)", cell)


def public_names():
    rows = table_rows(PYTHON["Public names"])
    return {module.strip("`"): set(names_in(names)) for module, names in rows}


def test_every_public_name_can_be_imported():
    for module, names in public_names().items():
        assert names <= set(dir(import_module(module)))


@pytest.mark.parametrize(
    "module", ["oov_vectors", "oov_vectors_spacy", "oov_vectors.adapters.transformers"]
)
def test_the_public_names_are_those_that_are_exported(module):
    assert public_names()[module] == set(import_module(module).__all__)


def test_every_error_is_listed():
    errors = {error.__name__ for error in oov_vectors.OovVectorsError.__subclasses__()}
    assert public_names()["oov_vectors.errors"] == {
        name for name in errors if hasattr(oov_vectors.errors, name)
    }


def test_every_member_of_the_imputer_is_listed(imputer):
    listed = {name for row in table_rows(PYTHON["Imputer"]) for name in names_in(row[0])}
    members = {name for name in dir(imputer) if not name.startswith("_")}
    assert listed == members - {"lexicon", "model", "calibration", "memory", "predictor"}


def value_in(cell):
    return None if cell == "unset" else json.loads(cell.strip("`"))


@pytest.mark.parametrize("model", REGISTRY)
def test_every_setting_is_listed_with_its_values(model):
    tables = sections(read_page("docs/settings.md"))
    rows = [
        row for title in tables if model in names_in(title) for row in table_rows(tables[title])
    ]
    fast = {name.strip("`"): value_in(default) for name, default, *_ in rows}
    paper = {name.strip("`"): value_in(cells[0]) for name, _, *cells, _ in rows if any(cells)}
    settings = model_class(model).settings_class
    fixed = {spec.name: spec.default for spec in fields(settings) if "is_fixed" in spec.metadata}
    assert not fixed.keys() & fast.keys()
    assert fixed | fast == asdict(settings.of("fast", {}))
    has_paper = any("paper" in spec.metadata for spec in fields(settings))
    assert fixed | fast | paper == asdict(settings.of("paper" if has_paper else "fast", {}))


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, *STUDIES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert set(re.findall(r"\(docs/(\w+\.md)", read_page("README.md"))) == {
        page.name for page in PAGES[1:]
    }


def flags_by_command(command, path="oov-vectors"):
    flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    found = {path: flags | {"--help"}}
    for name, child in getattr(command, "commands", {}).items():
        found |= flags_by_command(child, f"{path} {name}")
    return found


FLAGS = flags_by_command(get_command(app))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_flags_exist(page):
    text = page.read_text("utf-8")
    flag = r"(?<![\w-])--[a-z][a-z-]*"
    for call, rest in re.findall(
        r"(?:^|\$ |`)(oov-vectors (?:tagger )?[a-z][a-z-]*)(?=.*`|.* --)([^`\n]*)", text, re.M
    ):
        assert set(re.findall(flag, rest)) <= FLAGS[call]
    assert set(re.findall(flag, text)) <= OTHERS_FLAGS.union(*FLAGS.values())
