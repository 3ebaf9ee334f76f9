"""The edits that turn a word into a spelling, each as a few tags whose weights are fitted."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from oov_vectors.text.marked cimport MAX_LENGTH, scramble

from oov_vectors.text.characters import is_letter, is_vowel, without_marks

cdef enum:  # kinds of edit
    KEEP, DROP, ADD, REPLACE, SWAP

cdef enum:  # kinds of character
    UNSEEN, CONSONANT, VOWEL, DIGIT, APOSTROPHE, SYMBOL

cdef enum:
    N_CODES = 0x10000
    WHOLE = 10  # with the next, costs that only choose among alignments with as few edits
    MILD = 9

cdef uint8_t KINDS[N_CODES]
cdef uint32_t BASES[N_CODES]  # each letter without its accents


cdef Edits tag_edits(const Marked* word, const Marked* typo, int32_t* tags) noexcept nogil:
    """Fill up to ``MAX_EDITS * TAGS_PER_EDIT`` tags, for the last edits."""
    cdef int costs[MAX_LENGTH + 1][MAX_LENGTH + 1]
    cdef uint8_t steps[MAX_LENGTH + 1][MAX_LENGTH + 1]
    cdef const uint32_t* meant = &word.codes[0]
    cdef const uint32_t* typed = &typo.codes[0]
    cdef int i, j, step, cost, start = 0, n_meant = word.length, n_typed = typo.length
    while start < min(n_meant, n_typed) and meant[start + 1] == typed[start + 1]:
        start += 1
    while start < min(n_meant, n_typed) and meant[n_meant] == typed[n_typed]:
        n_meant, n_typed = n_meant - 1, n_typed - 1
    for i in range(start, n_meant + 1):
        for j in range(start, n_typed + 1):
            costs[i][j] = 0 if i == j == start else WHOLE * 2 * MAX_LENGTH
            for step in range(KEEP, SWAP + 1):
                if i - _from_word(step) >= start and j - _from_typo(step) >= start:
                    cost = costs[i - _from_word(step)][j - _from_typo(step)]
                    cost += _cost(step, meant + i, typed + j)
                    if cost < costs[i][j]:
                        costs[i][j], steps[i][j] = cost, step
    cdef Edits edits = Edits(0, 0, 0)
    i, j = n_meant, n_typed
    while i > start or j > start:
        step = steps[i][j]
        if step != KEEP:
            _tag(step, word, i, typo, j, &edits, tags)
        i, j = i - _from_word(step), j - _from_typo(step)
    return edits


cdef inline int _from_word(int step) noexcept nogil:
    return (step != ADD) + (step == SWAP)


cdef inline int _from_typo(int step) noexcept nogil:
    return (step != DROP) + (step == SWAP)


cdef inline int _cost(int step, const uint32_t* meant, const uint32_t* typed) noexcept nogil:
    """Of a step that ends at these two characters."""
    if step == KEEP:
        return 0 if meant[0] == typed[0] else 3 * WHOLE
    if step == SWAP:
        return MILD if meant[0] == (typed - 1)[0] and (meant - 1)[0] == typed[0] else 3 * WHOLE
    return MILD if _is_mild(step, meant, typed) else WHOLE


cdef inline bint _is_mild(int step, const uint32_t* meant, const uint32_t* typed) noexcept nogil:
    if step == REPLACE:
        return (_kind(meant[0]) == VOWEL) & (_kind(typed[0]) == VOWEL) or _is_accent(meant[0], typed[0])
    cdef const uint32_t* unpaired = meant if step == DROP else typed
    return step == SWAP or unpaired[0] == (unpaired - 1)[0] or unpaired[0] == unpaired[1]


cdef void _tag(
    int step, const Marked* word, int i, const Marked* typo, int j, Edits* edits, int32_t* tags
) noexcept nogil:
    """Two tags hold in any language. Three name the letters, alone and with a neighbour."""
    cdef uint32_t meant = word.codes[i] * (step != ADD), typed = typo.codes[j] * (step != DROP)
    cdef int number, before = i - _from_word(step), after = word.length - i
    cdef int ours = _kind(meant) if meant else 0, theirs = _kind(typed) if typed else 0
    cdef bint is_mild = _is_mild(step, word.codes + i, typo.codes + j), is_reused = False
    for number in range(1, word.length + 1):
        is_reused |= word.codes[number] == typed
    edits.n_mild += is_mild and before > 0 and after > 0
    edits.n_forbidden += ours in (DIGIT, SYMBOL) or (theirs == APOSTROPHE and step != SWAP)
    edits.count += 1
    if edits.count > MAX_EDITS:
        return
    cdef uint64_t kind = 2 * step + is_mild, letters = scramble(meant, typed) + kind
    cdef uint64_t parts[TAGS_PER_EDIT]
    parts[0] = kind + 16 * (ours + 8 * (theirs + 8 * (is_reused + 2 * _is_accent(meant, typed))))
    parts[1] = kind + 16 * (min(before, 2) + 4 * min(after, 3))
    parts[2] = letters
    parts[3], parts[4] = scramble(letters, word.codes[before]), scramble(letters, word.codes[i + 1])
    for number in range(TAGS_PER_EDIT):
        tags[(edits.count - 1) * TAGS_PER_EDIT + number] = (
            scramble(parts[number], number + 1) >> 64 - TAG_BITS
        ) or 1


cdef inline bint _is_accent(uint32_t meant, uint32_t typed) noexcept nogil:
    """Call :func:`_kind` on both first."""
    return meant != typed and BASES[meant % N_CODES] == BASES[typed % N_CODES]


cdef inline int _kind(uint32_t code) noexcept nogil:
    if code >= N_CODES:
        return SYMBOL
    if KINDS[code] == UNSEEN:
        with gil:
            c = chr(code)
            BASES[code] = ord((without_marks(c) or c)[0])
            other = DIGIT if c.isdigit() else APOSTROPHE if c in "'’" else SYMBOL
            KINDS[code] = (VOWEL if is_vowel(c) else CONSONANT) if is_letter(c) else other
    return KINDS[code]
