"""Write amounts of several words in figures, so that "twenty-five" is never read as "five"."""

import re
from difflib import SequenceMatcher

from longear.text.lexical import cue, data, tidy

_WORDS = data("words")
SMALL = {word: n for n, word in enumerate(_WORDS["numbers"].split(), 1)}
TENS = {word: 10 * n for n, word in enumerate(_WORDS["tens"].split(), 2)}
_HAN_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))

_ONES = "|".join(list(SMALL)[:9])
_TENS_AND_ONES = rf"(?:{'|'.join(TENS)})[- ](?:{_ONES})"
_UNDER_100 = "|".join([_TENS_AND_ONES, *TENS, *reversed(SMALL)])
_ENGLISH = rf"(?:a|{_ONES}) hundred(?: (?:and )?(?:{_UNDER_100})\b(?! hundred))?|{_TENS_AND_ONES}"
_HAN = "[一二两三四五六七八九]百(?:[一二三四五六七八九]十|零)?[一二三四五六七八九]?"
HAN_UNDER_100 = "[一二三四五六七八九]?十[一二三四五六七八九]?|[零一二两三四五六七八九]"
_UNIT = "(?:{hours}|{minutes}|{seconds})"
_COUNT = rf"(\d{{1,3}}|an?|{_UNDER_100}|{HAN_UNDER_100})"


def in_figures(text: str) -> str:
    """`text` with such amounts, and every spelled length of time, rewritten."""
    text = cue(f"{_ENGLISH}|{_HAN}").sub(lambda found: str(value(found[0])), text)
    if not cue(_UNIT).search(text):
        return text
    for words, figures in _WORDS["lengths"].items():
        text = cue(words).sub(figures, text)
    for halves in (rf"{_COUNT}(?: and a half |个半)({_UNIT})", rf"{_COUNT} ({_UNIT}) and a half"):
        text = cue(halves).sub(lambda found: f"{value(found[1])}.5 {found[2]}", text)
    text = cue(rf"{_COUNT}分半钟?").sub(lambda found: f"{value(found[1])}.5分钟", text)
    spelled = rf"({_UNDER_100}|an?(?= (?:hour|minute)))(?=[ -]{_UNIT}\b(?! of))"
    return cue(spelled).sub(lambda found: str(value(found[0])), text)


def as_typed(rest: str, typed: str) -> str:
    """What is left of `in_figures(typed)`, spelled as it was: those amounts were content."""
    old, new = (re.findall(r"[A-Za-z0-9.]+\W*|.", text) for text in (typed, in_figures(typed)))
    for kind, first, stop, new_first, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace":  # The next word tells this figure from one that was typed.
            figures, words = "".join(new[new_first : new_stop + 1]), "".join(old[first : stop + 1])
            rest = rest.replace(tidy(figures), tidy(words), 1)
    return rest


def value(amount: str) -> int:
    """A whole number under a thousand, in figures, English or Chinese."""
    total = ones = 0
    for word in re.findall(r"\d+|[a-z]+|\w", amount.lower()):
        if scale := {"hundred": 100, "百": 100, "十": 10}.get(word):
            total, ones = total + (ones or 1) * scale, 0
        elif word != "and":
            ones += int((SMALL | TENS | _HAN_DIGITS | {"a": 1, "an": 1}).get(word, word))
    return total + ones * (10 if re.search("百[^零十]$", amount) else 1)  # 一百二 is 120.
