"""Lets torchrun start the command, as ``torchrun -m oov_vectors_cli``."""

from . import main

main()
