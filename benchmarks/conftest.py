"""Options of the speed benchmarks."""

from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--model", type=Path, required=True, help="a folder that fit wrote")
    parser.addoption("--data", type=Path, help="the data sets, for the pipeline's speed")
    parser.addoption("--pipeline", help="the spaCy pipeline that the model was fitted on")
