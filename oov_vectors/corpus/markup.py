"""The text that a reader of HTML would see.

A parser takes whatever follows a ``<`` for a tag, so it is given only what is surely markup:
``a <b and c> d``, ``List<String>``, ``<unk>`` and ``R&D`` stay as they are.
"""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+)?html\b", re.I | re.S)

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|s|small|span|strong|sub|sup|tt|u|wbr"
_INLINE_IN_ARTICLES = "bold|ext-link|italic|sc|underline|xref"  # JATS, as in PubMed Central
_BLOCKS = (
    "article|aside|blockquote|body|br|center|dd|div|dl|dt|figure|footer|h[1-6]|head|header|hr|html"
    "|li|nav|ol|p|pre|section|table|tbody|td|th|thead|tr|ul"
)
_KEEPS_WORD_WHOLE = re.compile(f"{_INLINE}|{_INLINE_IN_ARTICLES}")
_HIDDEN = ("script", "style", "template", "svg")
_NAME = r"[a-z][a-z\d]*+(?:[:-][a-z\d]++)*+"
_ATTRIBUTE = r"""\s+[\w:.-]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_FLAG = r"\s+[\w:.-]++"
_MARKUP = re.compile(
    rf"""( </{_NAME}\s*> | <{_NAME}\s*/>
    | <{_NAME}(?:{_FLAG}(?!\s*=))*+{_ATTRIBUTE}(?:{_ATTRIBUTE}|{_FLAG})*+\s*/?>
    | <(?:{_INLINE}|{_BLOCKS})>
    | <!--[^<>]*-->
    | <{_NAME}> )""",
    re.I | re.X,
)
# These count only if they are closed: a name that HTML lacks, and a tag that would hide the rest.
_DOUBTFUL_TAG = re.compile(
    rf"<(?!(?:{_INLINE}|{_BLOCKS})>)({_NAME}(?=>)|(?:{'|'.join(_HIDDEN)})\b)", re.I
)
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*>", re.I)
# Scrapers often escape what was escaped already.
_REFERENCE = re.compile(r"&(?:amp;)*([A-Za-z][A-Za-z\d]{1,31};|#\d{1,7};|#[xX][\dA-Fa-f]{1,6};)")
_SPACES = re.compile(r"\s+")


def without_markup(text: str) -> str:
    """The text of what may be a page, a fragment of one, or plain. A block's tag ends a line."""
    if "<" in text and PAGE_START.match(text):
        return page_text(text)
    if (untagged := _without_tags(text)) is not None:
        return _unescaped(untagged)
    plain = _unescaped(text)
    if "&lt;" in text and (untagged := _without_tags(plain)) is not None:  # as feeds hold HTML
        return untagged
    return plain


def page_text(page: str) -> str:
    """Here all tags are markup, and the source's line ends mean nothing."""
    # The parser refuses some "<![", and takes quadratic time over tags that are never closed.
    body, end, rest = _SPACES.sub(" ", page).replace("<![", "<!").rpartition(">")
    return _Reader.text_of(body + end + rest.replace("<", "&lt;"))


def _without_tags(text: str) -> str | None:
    """None if there are none. Character references are left as they are."""
    if "<" not in text or len(pieces := _MARKUP.split(text)) == 1:
        return None
    closed = set(_CLOSING_TAG.findall(text))
    are_tags = [
        n % 2 and not ((tag := _DOUBTFUL_TAG.match(piece)) and tag[1] not in closed)
        for n, piece in enumerate(pieces)
    ]
    if not any(are_tags):
        return None
    marked = zip(pieces, are_tags, strict=True)
    return _Reader.text_of("".join(p if is_tag else html.escape(p) for p, is_tag in marked))


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    # html.unescape alone would find "&not" in "&notes;".
    name = reference[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._hidden_by: str | None = None

    @classmethod
    def text_of(cls, markup: str) -> str:
        reader = cls()
        reader.feed(markup)
        reader.close()
        return "".join(reader._pieces)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._break_at(tag)
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag

    def handle_endtag(self, tag: str) -> None:
        self._break_at(tag)
        if tag == self._hidden_by:
            self._hidden_by = None

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._pieces.append(data)

    def _break_at(self, tag: str) -> None:
        if not _KEEPS_WORD_WHOLE.fullmatch(tag):
            self._pieces.append("\n")
