"""The check that each network trains on a GPU as it does on the CPU; see docs/gpus.md."""
