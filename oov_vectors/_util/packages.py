"""Packages that only some uses need."""

from importlib.util import find_spec

from ..errors import SettingsError

_INSTALLED_AS = {"sklearn": "scikit-learn"}


def is_installed(package: str) -> bool:
    parent = package.rpartition(".")[0]
    return (not parent or is_installed(parent)) and find_spec(package) is not None


def require_package(package: str, purpose: str, *, otherwise: str | None = None) -> None:
    """Say what to install, where an import would end in a traceback.

    :param purpose: What needs it, as the subject of a sentence.
    :param otherwise: A way to do without it.
    """
    if not is_installed(package):
        alternative = f", or {otherwise}" if otherwise else ""
        name = _INSTALLED_AS.get(package, package)
        raise SettingsError(
            f"{purpose} needs {name}. Install it with `pip install {name}`{alternative}."
        )
