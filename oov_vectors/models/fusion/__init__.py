"""Our own model: attention over related words and n-grams, then over the context."""
