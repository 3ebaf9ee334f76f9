"""The torch blocks that networks share. None reads or changes torch's global state."""
