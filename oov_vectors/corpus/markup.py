"""The text that a reader of HTML would see.

A parser takes whatever follows a ``<`` for a tag, so it is given only what is surely markup:
``a <b and c> d``, ``List<String>``, ``<unk>`` and ``R&D`` stay as they are.
"""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+)?html\b", re.I | re.S)

_INLINE = (
    "a|abbr|acronym|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|nobr|q|ruby|s|samp"
    "|small|span|strike|strong|sub|sup|time|tt|u|var|wbr"
    "|abbrev|bold|ext-link|italic|monospace|named-content|sc|styled-content|underline"  # of JATS
)
_BLOCKS = (
    "article|aside|blockquote|body|br|center|dd|div|dl|dt|figure|footer|h[1-6]|head|header|hr|html"
    "|li|main|nav|ol|p|pre|section|table|tbody|td|th|thead|tr|ul"
)
_WITHIN_WORD, _BLOCK = frozenset(_INLINE.split("|")), re.compile(_BLOCKS)
_WITHIN_SENTENCE = frozenset(["button", "img", "input", "label", "rt", "svg", "uri", "xref"])
_HIDDEN = ("script", "style", "template", "svg")
_KNOWN = re.compile(f"{_INLINE}|{_BLOCKS}", re.I)
# No part of it goes beyond the next "<", which keeps a search linear.
_TAG = re.compile(
    r"""( <(/?)([a-z][a-z\d:-]*)(\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*|/)?>
    | <!--[^<>]*--> | <(?:\?xml|!doctype)\s[^<>]*> )""",
    re.I | re.X,
)
# Markdown's link, whose target has no spaces; and a reference mark, as in "drug.[12]".
_LINK = re.compile(
    r"""!?\[([^][]*)\]\((?=[^()\s]*[/#.:])(?:[^()\s]|\([^()\s]*\))*(?: "[^"]*")?\)"""
)
_MARK = re.compile(r"\[(?<=\S\[)(?=(\^?\d[-–\d, ]*|\^\w+|[a-z]+ needed)\](?![\w-])|(?<=\]\[))")
# Scrapers often escape what was escaped already.
_REFERENCE = re.compile(r"&(?:amp;)*([A-Za-z][A-Za-z\d]{1,31};|#\d{1,7};|#[xX][\dA-Fa-f]{1,6};)")


def without_markup(text: str) -> str:
    """The text of what may be a page, a fragment of one, or plain. A block's tag ends a line."""
    if "<" in text and PAGE_START.match(text):
        return page_text(text)
    plain = _without_tags(text)
    if "&" in text:
        has_escaped_tags = plain == text and "&lt;" in text  # as feeds hold HTML
        plain = _REFERENCE.sub(_character, plain)
        plain = _without_tags(plain) if has_escaped_tags else plain
    return _without_marks(plain)


def page_text(page: str) -> str:
    """Here all tags are markup, and the source's line ends mean nothing."""
    reader = _Reader(is_page=True)
    reader.feed(" ".join(page.split()).replace("<![", "<!"))  # it refuses some "<!["
    # It stops at a tag or a comment that never ends, and to close it would take quadratic time.
    rest = "" if reader.hidden_by else html.unescape(_without_tags(reader.rawdata))
    return _without_marks("".join(reader.pieces) + rest)


def _without_tags(text: str) -> str:
    """Character references are left as they are."""
    if "<" not in text or not (tags := list(_TAG.finditer(text))):
        return text
    closed = {tag[3] for tag in tags if tag[2]}
    pieces, end = list[str](), 0
    for tag in tags:
        if _is_markup(tag, closed) or tag[0] == text.strip():
            pieces += html.escape(text[end : tag.start()]), tag[0]
            end = tag.end()
    if not pieces:
        return text
    reader = _Reader(is_page=False)
    reader.feed("".join(pieces) + html.escape(text[end:]))
    reader.close()
    return "".join(reader.pieces)


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    """A name that HTML lacks, or one that would hide the rest, counts only if it is closed."""
    _, is_closing, name, attributes = tag.groups("")
    if is_closing or not name or attributes.endswith("/"):
        return True
    if name.lower() in _HIDDEN[:-1] and name not in closed:
        return False
    return (
        "=" in attributes if attributes.strip() else name in closed or bool(_KNOWN.fullmatch(name))
    )


def _without_marks(text: str) -> str:
    if "[" not in text:
        return text
    return _MARK.sub(" [", _LINK.sub(r"\1", text) if "](" in text else text)


def _character(reference: re.Match[str]) -> str:
    # html.unescape alone would find "&not" in "&notes;".
    name = reference[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


class _Reader(HTMLParser):
    RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc, assignment, unused-ignore]  # JATS has tags in titles

    def __init__(self, *, is_page: bool) -> None:
        super().__init__()
        self._is_page = is_page
        self.pieces: list[str] = []
        self.hidden_by: str | None = None
        self._after_link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":  # one that stays on the page may be a reference mark
            self._after_link = " " if (dict(attrs).get("href") or "").startswith("#") else ""
        self._break_at(tag)
        if tag in _HIDDEN:
            self.hidden_by = self.hidden_by or tag

    def handle_endtag(self, tag: str) -> None:
        self._break_at(tag)
        if tag == self.hidden_by:
            self.hidden_by = None

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.pieces.append(data)

    def _break_at(self, tag: str) -> None:
        if self.hidden_by == "svg" and _BLOCK.fullmatch(tag):  # the drawing was left open
            self.hidden_by = None
        if tag == "a":
            self.pieces.append(self._after_link)
        elif tag not in _WITHIN_WORD and not self.hidden_by:
            is_inline = tag in _WITHIN_SENTENCE or (self._is_page and "-" in tag)  # a page's own
            self.pieces.append(" " if is_inline else "\n")
