"""Make users' text safe to print in a terminal."""

import re

# C0 and C1 controls except the line feed; line separators; bidirectional overrides and isolates; lone surrogates.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    r"""Replace each control character but the line feed with its Python escape sequence.

    >>> print(escape_control_characters("\x1b[2Jâge"))
    \x1b[2Jâge
    """
    return _CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
