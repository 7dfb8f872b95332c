"""Numbers in figures, however they were written: in words, in Chinese, or with separators."""

import re
from decimal import Decimal
from difflib import SequenceMatcher

from longear.text.lexical import cue, data, tidy

_WORDS = data("words")
SMALL = {word: n for n, word in enumerate(_WORDS["numbers"].split(), 1)}
TENS = {word: 10 * n for n, word in enumerate(_WORDS["tens"].split(), 2)}
_HAN_DIGITS = dict(zip("零一二三四五六七八九两〇", [*range(10), 2, 0], strict=True))
_AMOUNTS = SMALL | TENS | _HAN_DIGITS | {"zero": 0, "a": 1, "an": 1}
_LARGE = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_GROUPS = _LARGE | {"k": 10**3, "万": 10**4, "亿": 10**8}  # These multiply all that is before them,
_PLACES = {"hundred": 100, "十": 10, "百": 100, "千": 1000}  # and these only the last amount.

_ONES = "|".join(list(SMALL)[:9])
_TENS_AND_ONES = rf"(?:{'|'.join(TENS)})[- ](?:{_ONES})"
_UNDER_100 = "|".join([_TENS_AND_ONES, *TENS, *reversed(SMALL)])
_ENGLISH = rf"(?:a|{_ONES}) hundred(?: (?:and )?(?:{_UNDER_100})\b(?! hundred))?|{_TENS_AND_ONES}"
_HAN = "[一二两三四五六七八九]百(?:[一二三四五六七八九]十|零)?[一二三四五六七八九]?"
HAN_UNDER_100 = "[一二三四五六七八九]?十[一二三四五六七八九]?|[零一二两三四五六七八九]"
_UNIT = "(?:{hours}|{minutes}|{seconds})"
_COUNT = rf"(\d{{1,3}}|an?|{_UNDER_100}|{HAN_UNDER_100})"

_FIGURE = r"\d{1,15}(?:\.\d+)?"
_HUNDREDS = (
    rf"(?:(?:a|{_FIGURE}|{_UNDER_100}) hundred(?:(?: and)? (?:{_UNDER_100})\b)?|{_UNDER_100})"
)
_GROUP = rf"(?:{_HUNDREDS}|a|{_FIGURE})[ -](?:{'|'.join(_LARGE)})\b"
_HAN_DIGIT = f"[{''.join(_HAN_DIGITS)}]"
_SPELLED = (
    rf"\b(?:{_GROUP}(?: {_GROUP})*(?:(?: and)? {_HUNDREDS})?|{_HUNDREDS}|zero|{_FIGURE}k)\b"
    rf"|(?:(?:{_HAN_DIGIT}|{_FIGURE}) ?[十百千万亿]+零?|十[万亿]?)+(?:{_HAN_DIGIT}|\d(?!\d))?"
    rf"|{_HAN_DIGIT}"
)
_DECIMAL = (
    rf"\b(\d+|{_UNDER_100}|zero) point((?: (?:{_ONES}|zero)\b)+)"
    rf"|({HAN_UNDER_100})点({_HAN_DIGIT}+)(?![十刻])"
)


_NUMBER_WORDS = {
    *SMALL,
    *TENS,
    *_LARGE,
    *_WORDS["ordinals"].split(),
    "hundred",
    "zero",
    "oh",
    "point",
}


def continues(before: str, word: str) -> bool:
    """Whether those two English words may belong to one number, or to one series of digits."""
    before = before.rstrip(",") if before.rstrip(",") in _LARGE else before
    if word == "and" or before == "a":
        return (before if word == "and" else word) in ("hundred", *_LARGE)
    parts = [*before.split("-"), *word.split("-")]
    return all(
        part in _NUMBER_WORDS or part.endswith(("tieth", "dredth", "sandth"))
        for part in parts[before == "and" :]
    )


def as_one_amount(words: str) -> str:
    """The figures of English `words`, if any. "A thousand" and millions read best as words."""
    words = words.lower()
    if not re.fullmatch(_SPELLED, words) or re.fullmatch(r"a \w+|.*illion.*", words):
        return ""
    return f"{value(words):,}" if value(words) >= 10_000 else str(value(words))


def all_in_figures(text: str) -> str:
    """Lower-case `text` with every number in bare figures, for matching one spelling to another."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|(?<=\d)\.00(?!\d)", "", text)
    text = re.sub(_DECIMAL, _decimal, text.replace("百分之", "\0"))
    text = re.sub(_SPELLED, lambda found: f" {_amount(found[0]).normalize():f} ", text)
    text = re.sub(r"\0 *([\d.]+)|(\d) *(?:%|per cent)", r"\1\2 percent ", text)
    # The sign of a currency is no word, so neither is its name.
    return re.sub(r"(?<=\d) *(?:(?:dollar|euro|pound)s?\b|[美欧]?元)", " ", text)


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
    """A whole number, in figures, English or Chinese."""
    return int(_amount(amount.lower()))


def _amount(text: str) -> Decimal:
    total = group = ones = Decimal(0)
    for word in re.findall(rf"{_FIGURE}|[a-z]+|\w", text):
        if word in _PLACES:
            group, ones = group + (ones or 1) * _PLACES[word], Decimal(0)
        elif word in _GROUPS:
            lesser = total % _GROUPS[word]  # In 三万亿, the 万 is multiplied too.
            total += (lesser + group + ones) * _GROUPS[word] - lesser
            group = ones = Decimal(0)
        elif word != "and":
            ones += Decimal(_AMOUNTS.get(word, word))
    if short := re.search(r"([百千万])[^零十百千万亿]$", text):  # 一百二 is 120.
        ones *= (_PLACES | _GROUPS)[short[1]] // 10
    return total + group + ones


def _decimal(found: re.Match[str]) -> str:
    digits = found[2].split() if found[2] else found[4]
    return f"{value(found[1] or found[3])}.{''.join(str(_AMOUNTS[digit]) for digit in digits)}"
