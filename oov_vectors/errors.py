"""Expected failures and notices. Each is one line that names the cause and the remedy."""

import logging

logger = logging.getLogger("oov_vectors")


class OovVectorsError(Exception):
    """The base of every failure that comes from the input or the machine, and not from a bug."""


class TableError(OovVectorsError, ValueError):
    """A vector table is missing, unreadable or unsuitable."""


class InputError(OovVectorsError, ValueError):
    """Words, sentences, a corpus or labelled data cannot be used."""


class SettingsError(OovVectorsError, ValueError):
    """An option is unknown or out of range, or needs a device or package that is missing."""


class ModelError(OovVectorsError, ValueError):
    """A saved model is missing, damaged, too new, or belongs to another table."""


class OutputError(OovVectorsError):
    """A result cannot be written. Whatever was there before is intact."""


class TrainingError(OovVectorsError):
    """Training cannot go on."""


class WorkerError(OovVectorsError):
    """A process or a cluster failed while it read a corpus. Nothing was kept of the reading."""
