"""The experiments. Each module lists its jobs."""

from . import contexts, fits, tables

JOBS = [*tables.JOBS, *contexts.JOBS, *fits.JOBS]
