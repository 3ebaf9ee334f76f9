"""From the saved results to the tables and plots in the docs."""
