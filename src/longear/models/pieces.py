"""Tokenisers that load at once.

Building the multilingual model's tokeniser of 250,000 pieces takes 0.6 s. A Unigram model only
uses pieces that occur in the text, so one built from just those gives the same tokens, and they
are found by binary search in a table that stays on disk.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

RULES = "tokenizer.json"
_TABLES = ("pieces", "ids", "scores", "always")


def convert(source: Path, target: Path) -> None:
    """Write `source`'s tokeniser into `target`, with a Unigram vocabulary set apart and sorted."""
    rules = json.loads((source / RULES).read_text("utf-8"))
    rules |= {"padding": None, "truncation": None}
    if rules["model"].get("type") == "Unigram":
        pieces, scores = (np.array(c) for c in zip(*rules["model"]["vocab"], strict=True))
        ids = np.argsort(pieces)
        # An unknown character is scored from the rarest piece, so both are in every vocabulary.
        always = np.argsort(ids)[[rules["model"]["unk_id"], scores.argmin()]]
        for name, table in zip(_TABLES, (pieces[ids], ids, scores[ids], always), strict=True):
            np.save(target / f"{name}.npy", table)
        rules["model"] |= {"unk_id": 0, "vocab": [["<unk>", 0.0]]}
        rules["added_tokens"] = []
    (target / RULES).write_text(json.dumps(rules), "utf-8")


class Pieces:
    """A converted tokeniser."""

    def __init__(self, folder: Path) -> None:
        self._rules = Tokenizer.from_file(str(folder / RULES))
        self.first, self.last = self._rules.encode("").ids
        """The tokens that open and close a text."""
        names = _TABLES if isinstance(self._rules.model, Unigram) else ()
        self._tables = [np.asarray(np.load(folder / f"{n}.npy", mmap_mode="r")) for n in names]

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, without `first` and `last`."""
        if not self._tables:
            return [self._rules.encode(text, add_special_tokens=False).ids for text in texts]
        words = [self._words(text) for text in texts]
        distinct = {word for text in words for word in text}
        model, ids = self._narrowed(distinct)
        tokens = {word: [ids[token.id] for token in model.tokenize(word)] for word in distinct}
        return [[token for word in text for token in tokens[word]] for text in words]

    def _words(self, text: str) -> list[str]:
        normal = self._rules.normalizer.normalize_str(text)
        return [word for word, _ in self._rules.pre_tokenizer.pre_tokenize_str(normal)]

    def _narrowed(self, words: set[str]) -> tuple[Unigram, list[int]]:
        """A model of the pieces that occur in `words`, and their ids in the whole vocabulary."""
        pieces, ids, scores, always = self._tables
        longest = pieces.itemsize // np.dtype("U1").itemsize
        parts = {
            word[i : i + size]
            for word in words
            for i in range(len(word))
            for size in range(1, min(longest, len(word) - i) + 1)
        }
        wanted = np.array(list(parts), pieces.dtype)
        rows = np.searchsorted(pieces, wanted).clip(max=len(pieces) - 1)
        rows = np.array(list(dict.fromkeys([*always, *np.sort(rows[pieces[rows] == wanted])])))
        vocabulary = list(zip(pieces[rows].tolist(), scores[rows].tolist(), strict=True))
        return Unigram(vocabulary, unk_id=0), ids[rows].tolist()
