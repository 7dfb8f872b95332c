"""Text as words: one script and form, stems, and the word lists that queries are read with."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import opencc
import Stemmer

HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:'[a-z]+)?")
# Chinese puts no spaces between words, so a cue only has to stand apart from Latin letters.
_EDGE = r"(?:(?<![A-Za-z0-9'])|(?![A-Za-z0-9']))"


def normal(text: str) -> str:
    """One spelling of the same text: half-width, simplified Chinese, single spaces."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    return _simplifier().convert(text) if HAN.search(text) else text


def is_chinese(text: str) -> bool:
    found = words(text)
    return 2 * sum(bool(HAN.match(word)) for word in found) > len(found)


def words(text: str) -> list[str]:
    """Lower-case words; each Chinese character counts as one."""
    return _WORD.findall(text.lower())


def stems(text: str) -> list[str]:
    return list(map(stem, words(normal(text))))


def content(text: str) -> list[str]:
    """The stems of the words that are more than grammar."""
    return stems(" ".join(word for word in words(text) if word not in listed("function")))


def is_short(text: str, most: int) -> bool:
    """Whether it has at most so many content words, taking a Chinese word for two characters."""
    return len(content(text)) <= most * (1 + is_chinese(text))


def terms(text: str) -> list[str]:
    """What to index for keyword search: stems, and neighbouring pairs of Chinese characters."""
    return stems(text) + re.findall(f"(?=({HAN.pattern}{{2}}))", normal(text))


@cache
def data(name: str) -> dict[str, Any]:
    """One of this package's TOML files."""
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def listed(name: str, source: str = "words") -> frozenset[str]:
    return frozenset(data(source)[name].split())


@cache
def cue(template: str) -> re.Pattern[str]:
    """A whole-word pattern, in which `{name}` stands for any entry of that list of cues."""
    return re.compile(f"{_EDGE}(?:{_expanded(template)}){_EDGE}", re.IGNORECASE)


def has(name: str, text: str) -> bool:
    return bool(cue(f"{{{name}}}").search(text))


def without(text: str, *names: str) -> str:
    """`text` less every cue of the named lists."""
    for name in names:
        text = tidy(cue(f"{{{name}}}").sub(" ", text))
    return text


def cut(text: str, found: re.Match[str]) -> str:
    return tidy(f"{text[: found.start()]} {text[found.end() :]}")


def tidy(text: str) -> str:
    return " ".join(text.split()).strip(" ,;:.?!。、")


def _expanded(template: str) -> str:
    def entries(name: re.Match[str]) -> str:
        cues = data("cues") | data("question_cues")
        return f"(?:{_expanded('|'.join(cues[name[1]]))})"

    return re.sub(r"\{([a-z_]+)\}", entries, template)


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    root: str = Stemmer.Stemmer("english", 0).stemWord(word)  # Threads may not share a stemmer.
    return root


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
