"""Gives the top-level folders import names of their own, so the wheel claims no generic one."""

from setuptools import find_packages, setup

FOLDERS = {
    "oov_vectors": "oov_vectors",
    "oov_vectors_cli": "cli",
    "oov_vectors_spacy": "spacy_component",
}

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(f"{name}.{child}" for name, folder in FOLDERS.items() for child in find_packages(folder)),
    ],
    package_data={"": ["py.typed", "*.jinja", "configs/*.cfg"]},
    include_package_data=False,
)
