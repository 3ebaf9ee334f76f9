from .._util.arrays import Floats, Ints

def context_sums(
    guesses: Floats, occurrences: Ints, rows: Floats, weights: Floats, tokens: Ints, sentences: Ints
) -> Floats: ...
