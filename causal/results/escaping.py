"""Escape a user's text for each output format."""

import re
import unicodedata

# Where pylatexenc's spelling would print another sign, need a package, or open a table's optional argument.
LATEX_OVERRIDES = {"|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
LATEX_OVERRIDES |= {'"': r"\texttt{\char34}"}
LATEX_OVERRIDES |= {"<": r"\textless{}", ">": r"\textgreater{}", "«": r"$\ll$", "»": r"$\gg$"}
# What pdfLaTeX can set with no package: most Latin and Greek letters, sub- and superscripts, and common signs.
PDFLATEX_CHARACTERS = re.compile("(?![ÐÞðþĄąĐđĘęĮįŉŊŋŲųſ])[ -ſΑ-ω⁰-₎–—‘’“”…‰€™→←≤≥≠≈−∆∞√]")


def collapse_whitespace(text: str) -> str:
    """Replace each control or separator character by a space, so that `text` is one line."""
    return "".join(" " if unicodedata.category(char) in ("Cc", "Zl", "Zp", "Zs") else char for char in text)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$~&@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)", r"\\\g<0>", text)


def escape_typst(text: str) -> str:
    """Return a string literal, inside which Typst reads no markup."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def escape_latex(text: str) -> str:
    """A character that pdfLaTeX has no glyph for is set by XeLaTeX and LuaLaTeX, and shows as its code in pdfLaTeX."""
    from pylatexenc.latexencode import unicode_to_latex

    def escape_character(char: str) -> str:
        if char in LATEX_OVERRIDES:
            return LATEX_OVERRIDES[char]
        if not PDFLATEX_CHARACTERS.match(char):
            return rf"\ifdefined\Uchar {char}\else{{[U+{ord(char):04X}]}}\fi{{}}"
        if char.isalpha() and unicodedata.normalize("NFD", char)[0].isascii():  # LaTeX reads accented letters
            return char
        return unicode_to_latex(char, unknown_char_policy="replace", unknown_char_warning=False)

    escaped = "".join(map(escape_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # -- and '' are ligatures


def escape_matplotlib(text: str) -> str:
    return collapse_whitespace(text).replace("$", r"\$")
