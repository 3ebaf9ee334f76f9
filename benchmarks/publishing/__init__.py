"""From the saved results to the published tables and plots."""
