"""Which label, if any, a phrase names: by its words, and by its meaning where they are new."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from longear.models import hub
from longear.models.embedder import MULTILINGUAL, Embedder, Vectors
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

    def __init__(self, embedder: Embedder, present: Iterable[str]) -> None:
        self._embedder = embedder
        self._others = [label(name) for name in sorted(set(present) - set(labels()))]
        self._labels = [*labels().values(), *self._others]
        self._cosines = lru_cache(maxsize=256)(self._measure)

    def __call__(self, phrase: str, eager: bool = False) -> Sound | None:
        """The sound that `phrase` surely names; if `eager`, one that it possibly does."""
        if group := self._group(phrase):
            return group
        bare = without(phrase, "place", "turn", "all", "happen")
        named = without(bare, "hear")
        if not is_short(named, LONGEST):
            return None
        # "Noise" is a label of its own only where nothing else is named.
        wanted = set(content(named) or content(bare))
        eager = bool(content(named)) and (eager or has("hear", phrase))
        explained = self._explained(wanted, phrase)
        if not (eager or explained.any()):
            return None
        fits = np.maximum(self._cosines(bare), WHOLE_WORDING * (explained > 0))
        fits += WORDS_WORTH * explained
        if fits.max() < (POSSIBLE if eager else SURE):
            return None
        meant = [self._labels[i] for i in np.flatnonzero(fits >= fits.max() - ALIKE)]
        sustained = any(known.track in ("music", "ambience") for known in meant)
        traits, plain = (
            _traits(phrase) if sustained else (),
            bool(explained[fits.argmax()] >= PLAIN),
        )
        return Sound(tuple(known.name for known in meant), traits, plain)

    def load(self) -> None:
        """The first use on a machine takes a few seconds, to embed the built-in wordings."""
        self._cosines("")

    def closest(self, name: str, among: Iterable[str]) -> str:
        """The one of `among` that is most like the label `name`."""
        names = [known.name for known in self._labels]
        cosines = self._cosines(label(name).phrase)
        return max(sorted(among), key=lambda other: cosines[names.index(other)])

    def _group(self, phrase: str) -> Sound | None:
        """Every label of a track, for "all the edits"."""
        for track, name in (("sounds", "any_sound"), ("edits", "any_edit")):
            if (
                has(name, phrase)
                and has("all", phrase)
                and not content(without(phrase, name, "all"))
            ):
                return Sound(tuple(known.name for known in self._labels if known.track == track))
        return None

    def _measure(self, phrase: str) -> Vectors:
        """For each label, the cosine of its closest wording."""
        firsts = np.cumsum([0, *(len(_wordings([known])) for known in self._labels[:-1])])
        return np.maximum.reduceat(self._vectors @ self._embedder([phrase])[0], firsts)

    def _explained(self, wanted: set[str], phrase: str) -> Vectors:
        """For each label, the share of `wanted` in its wordings, if one of those is given whole."""
        given = set(content(phrase))

        def share(forms: list[tuple[frozenset[str], str]]) -> float:
            if not any(form <= given and form & wanted and run in phrase for form, run in forms):
                return 0.0
            return len(wanted & {stem for form, _ in forms for stem in form}) / len(wanted)

        return np.array([share(_forms(known)) for known in self._labels], np.float32)

    @cached_property
    def _vectors(self) -> Vectors:
        built_in = _wordings(list(labels().values()))

        def embed(source: Path, target: Path) -> None:
            np.save(target / "wordings.npy", self._embedder(built_in))

        form = f"wordings-{hashlib.sha256(repr(built_in).encode()).hexdigest()[:8]}"
        folder = hub.converted(MULTILINGUAL, form, ["config.json"], embed)
        others = self._embedder(_wordings(self._others))
        return np.concatenate([np.load(folder / "wordings.npy"), others])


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
