"""Sizes past which input is refused. Each is far above real use."""

MAX_LINE_LENGTH = 100_000_000
"""Characters in a line of any text file. The text8 corpus is one line of exactly this length."""

MAX_KEY_LENGTH = 100_000
"""Characters in a key of a table file or an entry of a word list; bytes, in a binary file."""

MAX_WIDTH = 65_536
"""Values in a row of a table."""

MAX_CONTEXTS_PER_WORD = 10_000
"""Sentences given for one word."""

DEFAULT_MIN_COUNT = 2
"""Occurrences in a corpus below which an unknown word gets no row, unless the user says so."""
