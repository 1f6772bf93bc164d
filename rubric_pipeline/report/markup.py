"""Emphasis inside a sentence, and how a sentence is written as HTML, as Markdown and as plain text.

A sentence is a string in which Unicode noncharacters, which are reserved for such use, bracket the emphasised parts.
Everything else in it is literal text. `unmarked` takes them out of what users wrote, so nobody else can add markup.
"""

import re
from functools import lru_cache

from markupsafe import Markup, escape

from rubric_pipeline.report.terminal import printable

_CODE, _END_CODE, _STRONG, _END_STRONG, _SOFT, _END_SOFT, _BAD, _END_BAD = map(chr, range(0xFDD0, 0xFDD8))
_TAGS = {
    **{_CODE: "<code>", _STRONG: "<strong>", _SOFT: "<small>", _BAD: '<strong class="bad">'},
    **{_END_CODE: "</code>", _END_STRONG: "</strong>", _END_SOFT: "</small>", _END_BAD: "</strong>"},
}
_REMEMBERED = 1024  # Tables repeat their cells.
_STARS = dict.fromkeys((_STRONG, _END_STRONG, _BAD, _END_BAD), "**")
_MARK = re.compile("([\ufdd0-\ufdd7])")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_SETTING = re.compile(r"`([a-z][\w .:,/-]*)`")
_SAFE_IN_BACKTICKS = re.compile(r"\w([\w .:,@/*-]*[\w*/])?")
_MARKDOWN_SIGN = re.compile(
    r"[\\`*\[\]|~${}#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # An underscore inside a word emphasises nothing.
    r"|&(?=#?\w+;)|:(?=//)|(?<=www)\."
)
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=](?![\d.]))")


def code(text: str) -> str:
    """An id, a file or a setting."""
    return f"{_CODE}{printable(text)}{_END_CODE}"


def strong(text: str) -> str:
    return f"{_STRONG}{text}{_END_STRONG}"


def soft(text: str) -> str:
    """What qualifies a figure, such as its interval."""
    return f"{_SOFT}{text}{_END_SOFT}"


def bad(text: str) -> str:
    """A word that calls for attention."""
    return f"{_BAD}{text}{_END_BAD}"


def message(text: str) -> str:
    """A sentence of the pipeline's own, in which backticks stand around a setting."""
    return _SETTING.sub(lambda found: code(found[1]), text)


def unmarked(text: str) -> str:
    return text if text.isascii() else _MARK.sub("\ufffd", text)


def to_plain(sentence: str) -> str:
    return _MARK.sub("", sentence)


@lru_cache(_REMEMBERED)
def to_html(sentence: str) -> Markup:
    parts = _MARK.split(sentence)
    return Markup("".join(_TAGS.get(part) or "<br>".join(map(escape, lines(part))) for part in parts))


@lru_cache(_REMEMBERED)
def to_markdown(sentence: str) -> str:
    """One line of CommonMark that shows the sentence, in a paragraph or in a table's cell."""
    written = []
    parts = _MARK.split(sentence)
    for before, part in zip(["", *parts], parts, strict=False):
        if part in _TAGS:
            written.append(_STARS.get(part, ""))
        elif before == _CODE and _SAFE_IN_BACKTICKS.fullmatch(part):
            written.append(f"`{part}`")
        else:
            literal = _MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(lines(part)))
            written.append(literal.replace("<", "&lt;").replace(">", "&gt;"))
    return _BLOCK_START.sub(r"\1\\\2", "".join(written).strip())


def one_line(sentence: str) -> str:
    """The sentence as plain text, for a title or a label."""
    return " ".join(lines(to_plain(sentence)))


def lines(text: str) -> list[str]:
    """The lines of `text`, with no control character left in them."""
    return [printable(line.replace("\t", " ")) for line in _LINE_END.split(text)]
