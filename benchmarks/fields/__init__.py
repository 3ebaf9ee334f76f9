"""What a model learns of a field's words from its documents. README.md describes the suites."""
