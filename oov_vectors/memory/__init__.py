"""What was learnt from the user's documents and glossary."""
