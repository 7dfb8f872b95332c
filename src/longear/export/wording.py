"""Users' text made fit for a line of another program's file."""

import re

# Control characters, lone surrogates and noncharacters, none of which XML allows.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and their neighbours
# By whether it runs right to left: a letter or digit.
_LETTER = {True: f"[{_RIGHT_TO_LEFT}]", False: rf"[^\W{_RIGHT_TO_LEFT}]"}


def one_line(text: str) -> str:
    return " ".join(_NOT_TEXT.sub("?", text).split())


def is_right_to_left(text: str) -> bool:
    """Whether most of its letters are of a script such as Arabic or Hebrew."""
    own = 0 if text.isascii() else len(re.findall(_LETTER[True], text))
    return own > 0 and 2 * own > sum(map(str.isalpha, text))


def directed_runs(text: str, right_to_left: bool) -> list[tuple[str, bool]]:
    """The stretches of one direction, each with whether it runs right to left.

    Punctuation between two directions goes the way of the paragraph, which `right_to_left` gives.
    """
    own, other = _LETTER[right_to_left], _LETTER[not right_to_left]
    parts = re.split(f"({other}(?:(?:(?!{own}).)*{other})?)", text)
    return [(part, right_to_left != bool(n % 2)) for n, part in enumerate(parts) if part]


def embedded_right_to_left(line: str) -> str:
    """The line in a right-to-left embedding, so that its full stop lands on the left."""
    return f"\u202b{line}\u202c"
