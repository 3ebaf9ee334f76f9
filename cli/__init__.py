"""The ``oov-vectors`` command."""
