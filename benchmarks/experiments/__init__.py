"""The experiments. Each module lists its jobs."""

from . import fits, tables

JOBS = [*tables.JOBS, *fits.JOBS]
