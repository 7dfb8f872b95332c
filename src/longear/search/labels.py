"""Which label, if any, a phrase names: by its words, and by its meaning where they are new."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from longear.models import hub
from longear.models.embedder import MULTILINGUAL, Vectors
from longear.search.models import embedder
from longear.search.plan import Sound
from longear.text.lexical import HAN, content, data, has, is_short, without
from longear.tracks.labels import Label, label, labels

# A label's fit is the cosine of its closest wording, plus credit for the words that it explains.
WORDS_WORTH = 0.4  # where it explains them all
WHOLE_WORDING = 0.6  # the least cosine, where one of its wordings is there word for word
SURE = 0.85  # Summaries of speech that mention an animal or the weather stay below this.
PLAIN = 0.6  # With this share of its words explained, speech on the subject will not do instead.
POSSIBLE = 0.6  # enough where the phrase says that it is about a sound, or nothing said fits it
ALIKE = 0.04  # Labels that fit this nearly as well are all meant.
LONGEST = 7  # content words; more than this describes speech


class Namer:
    """Knows the built-in labels, and any others that a recording's tracks use."""

    def __init__(self, present: Iterable[str]) -> None:
        self._others = sorted(set(present) - set(labels()))
        self._labels = list(labels().values())

    def __call__(self, phrase: str, eager: bool = False) -> Sound | None:
        """The sound that `phrase` surely names; if `eager`, one that it possibly does."""
        if group := self._group(phrase):
            return group
        bare = without(phrase, "place", "turn", "all", "happen")
        named = without(bare, "hear")
        if not is_short(named, LONGEST):
            return None
        if own := self._given(named) or self._given(bare):
            return Sound(own, wording=phrase)
        # "Noise" is a label of its own only where nothing else is named.
        wanted = set(content(named) or content(bare))
        eager = bool(content(named)) and (eager or has("hear", phrase))
        explained = self._explained(wanted, phrase)
        if not (eager or explained.any()):
            return None
        fits = np.maximum(_cosines(bare), WHOLE_WORDING * (explained > 0))
        fits += WORDS_WORTH * explained
        if fits.max() < (POSSIBLE if eager else SURE):
            return None
        meant = [self._labels[i] for i in np.flatnonzero(fits >= fits.max() - ALIKE)]
        sustained = any(known.track in ("music", "ambience") for known in meant)
        traits, plain = (
            _traits(phrase) if sustained else (),
            bool(explained[fits.argmax()] >= PLAIN),
        )
        return Sound(tuple(known.name for known in meant), traits, plain, phrase)

    def closest(self, name: str, among: Iterable[str]) -> str:
        """The one of `among` that is most like the label `name`."""
        names = sorted(among)
        wanted, *vectors = embedder()([label(each).phrase for each in (name, *names)])
        return names[int(np.argmax(np.array(vectors) @ wanted))]

    def _given(self, phrase: str) -> tuple[str, ...]:
        """The labels that a user or a tagger gave which `phrase` names. Only their words count:
        someone who wrote "raven" has said that it is no crow."""
        wanted = set(content(phrase))
        words = {name: set(content(name)) for name in self._others}
        whole = tuple(name for name, own in words.items() if own and own == wanted)
        # "A raven calling" has the label in it, and "slam" is a part of one.
        within = (
            name for name, own in words.items() if own and len(wanted - own) <= 1 and own < wanted
        )
        if whole := whole or tuple(within):
            return whole
        partly = tuple(name for name, own in words.items() if wanted and wanted < own)
        built_in = tuple(name for name in labels() if set(content(name)) == wanted)
        return partly and partly + built_in

    def _group(self, phrase: str) -> Sound | None:
        """Every label of a track, for "all the edits"."""
        for track, name in (("sounds", "any_sound"), ("edits", "any_edit")):
            if (
                has(name, phrase)
                and has("all", phrase)
                and not content(without(phrase, name, "all"))
            ):
                names = [known.name for known in self._labels if known.track == track]
                return Sound((*names, *self._others) if track == "sounds" else tuple(names))
        return None

    def _explained(self, wanted: set[str], phrase: str) -> Vectors:
        """For each label, the share of `wanted` in its wordings, if one of those is given whole."""
        given = set(content(phrase))

        def share(forms: list[tuple[frozenset[str], str]]) -> float:
            if not any(form <= given and form & wanted and run in phrase for form, run in forms):
                return 0.0
            return len(wanted & {stem for form, _ in forms for stem in form}) / len(wanted)

        return np.array([share(_forms(known)) for known in self._labels], np.float32)


@cache
def label_vectors() -> Vectors:
    """Of the built-in wordings. The first use on a machine takes a few seconds to embed them."""
    wordings = _wordings(list(labels().values()))

    def embed(source: Path, target: Path) -> None:
        np.save(target / "wordings.npy", embedder()(wordings))

    digest = hashlib.sha256(repr((embedder().identity, wordings)).encode()).hexdigest()
    folder = hub.converted(MULTILINGUAL, f"wordings-{digest[:8]}", [], embed)
    vectors: Vectors = np.load(folder / "wordings.npy")
    return vectors


@lru_cache(maxsize=256)
def _cosines(phrase: str) -> Vectors:
    """For each built-in label, the cosine of its closest wording."""
    firsts = np.cumsum([0, *(len(_wordings([known])) for known in labels().values())])[:-1]
    return np.maximum.reduceat(label_vectors() @ embedder()([phrase])[0], firsts)


def _wordings(known: Sequence[Label]) -> list[str]:
    return [text for one in known for text in (one.name, one.phrase, one.chinese, *one.wordings)]


@cache
def _forms(known: Label) -> list[tuple[frozenset[str], str]]:
    """Each wording as its stems, and as the characters that must stand together, if it has any."""
    change = data("words")["changes"].get(known.name, {"what": "", "way": ""})
    pairs = product(change["what"].split(), change["way"].split())
    forms = [(text, text if HAN.search(text) else "") for text in _wordings([known])]
    forms += [(f"{what} {way}", "") for what, way in pairs]
    return [(frozenset(content(text)), run) for text, run in forms]


def _traits(phrase: str) -> tuple[tuple[str, str], ...]:
    given = set(content(phrase))
    return tuple(
        (name, value)
        for name, values in data("words")["traits"].items()
        for value, cues in values.items()
        if given & set(content(cues))
    )
