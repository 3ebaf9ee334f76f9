"""Options of the timings."""

from pathlib import Path

import pytest

from benchmarks.workspace import Workspace


def pytest_addoption(parser):
    parser.addoption("--work", type=Path, required=True, help="as for `python -m benchmarks`")
    parser.addoption("--data", type=Path, required=True, help="likewise")
    parser.addoption("--table", default="en_core_web_lg", help="likewise")


@pytest.fixture(scope="session")
def workspace(pytestconfig):
    return Workspace(*map(pytestconfig.getoption, ("table", "data", "work")))
