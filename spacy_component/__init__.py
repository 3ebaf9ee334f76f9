"""The spaCy component, and the architectures and configs that build on it."""
