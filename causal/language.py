"""The language of tables, plots, warnings and errors.

Every message is a t-string. The Spanish is a gettext catalogue in `locale/`, whose keys are those t-strings.
"""

import re
from collections.abc import Callable
from pathlib import Path
from string.templatelib import Template, convert
from typing import Any, Literal, Self

LANGUAGES = ("en", "es")
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
current = "en"
catalogue: Any = None


class TranslatedError(Exception):
    """Its message is a t-string, which is translated into the current language."""

    def __init__(self, message: Template) -> None:
        super().__init__(translate(message))

    def __reduce__(self) -> tuple[type[Self], tuple[Template]]:
        return type(self), (Template(str(self)),)


class InputError(TranslatedError, ValueError):
    """Invalid data or option values."""


class ArgumentTypeError(TranslatedError, TypeError):
    """A learner, keyword or argument of the wrong kind."""


def set_language(code: Literal["en", "es"] | str) -> None:
    """Set the language of tables, plots, warnings and errors. Attribute and column names stay in English.

    Parameters
    ----------
    code : {"en", "es"}
        English or Spanish.

    Returns
    -------
    None

    Examples
    --------
    >>> set_language("es")
    >>> translate(t"Std. error")
    'Error estándar'
    >>> set_language("en")
    """
    import gettext

    global current, catalogue
    if code not in LANGUAGES:
        raise InputError(t"The language must be 'en' or 'es', got {code!r}.")
    catalogue = None if code == "en" else gettext.translation("causal", Path(__file__).with_name("locale"), [code])
    current = code


def format_message(message: Template, look_up: Callable[[str], str] = str) -> str:
    """Format a t-string, after replacing its text by `look_up(key)`. The key of t"at {x:d}" is "at {x}"."""
    key = "".join(part if isinstance(part, str) else "{" + part.expression + "}" for part in message)
    values = {
        part.expression: format(convert(part.value, part.conversion), part.format_spec)
        for part in message
        if not isinstance(part, str)
    }
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), look_up(key))


def translate(message: Template) -> str:
    """Format a t-string in the current language."""
    return format_message(message, catalogue.gettext if catalogue else str)
