"""The check that each network trains on a GPU as on the CPU; see studies/reproducing.md."""
