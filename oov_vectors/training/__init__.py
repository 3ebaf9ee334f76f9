"""What every model's training shares."""
