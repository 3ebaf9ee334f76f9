"""The check that each network trains on a GPU as on the CPU; see ../reproducing.md."""
