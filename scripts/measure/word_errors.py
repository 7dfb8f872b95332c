"""How a transcript is scored against a human one."""

import json
import re
from functools import cache

import opencc
from rapidfuzz.distance import Levenshtein

from longear.models import hub


@cache
def normaliser(language):
    from transformers.models.whisper import english_normalizer

    if language != "en":
        return english_normalizer.BasicTextNormalizer()
    spellings = hub.fetch("openai/whisper-base", ["normalizer.json"]) / "normalizer.json"
    return english_normalizer.EnglishTextNormalizer(json.loads(spellings.read_bytes()))


def units(text, language):
    """Characters in Chinese. Otherwise words after Whisper's normaliser, and digits one by one."""
    if language == "zh":
        return list(re.sub(r"[\W_]", "", opencc.OpenCC("t2s").convert(text).lower()))
    return re.findall(r"\d|[^\W\d]+", normaliser(language)(text))


def errors(reference, text, language):
    """Words that are wrong, missing and added, and the reference's length."""
    expected = units(reference, language)
    edits = [edit.tag for edit in Levenshtein.editops(expected, units(text, language))]
    return [*map(edits.count, ("replace", "delete", "insert")), len(expected)]
