"""What a model says happens in a span, checked sentence by sentence against what is said there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from longear.models.chat import ChatModel
from longear.search.document import Document
from longear.span import Span
from longear.text.lexical import content, cue, has, listed, stems, without
from longear.thinkers.builtin import checks
from longear.thinkers.builtin.notes import noted
from longear.thinkers.builtin.prompting import complete, is_english, length, prompt, script
from longear.thinkers.builtin.selection import Selector, cover, terms
from longear.tracks.records import Utterance

READ_WORDS = 260
UNREAD_WORDS = 30  # A part that says no more than this is only quoted.
MOST_TOKENS = 64
ENTAILED = 0.9  # the least probability that a sentence follows from the speech it is drawn from
ENTAILED_REWORDED = 0.97  # the same, for a sentence with one word that is not said

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z]\.)(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<=[.!?]) (?=[A-Z])"
)
REFERS_BACK = re.compile(r"(?:It|They|This|That|These)\b(?! year| week| month)")
# A sentence that only copies would pass for the summary's own voice.
_COPIED = re.compile(r": |\b(?:I|we|my|me|you|your)\b|^(?:If )?(?:he|she|his|her)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:He|She) ")
_GENDERS = [
    re.compile(rf"\b(?:{pronouns})\b", re.IGNORECASE)
    for pronouns in ("he|him|his|himself", "she|her|hers|herself")
]


@dataclass(frozen=True)
class Statements:
    """There are none without a model, or in another language than English."""

    document: Document
    model: ChatModel | None

    def supported(self, span: Span) -> list[str]:
        return [sentence for sentence, passed in self.checked(span) if passed]

    def checked(self, span: Span) -> list[tuple[str, bool]]:
        """Each sentence, and whether it passes. Raises `ModelError` if the model cannot be had.

        They are stored by what was read, so a correction redoes only its own span's.
        """
        if not (model := self.model):
            return []
        speech = self.selector.condensed(span, READ_WORDS)
        if not is_english(speech) or length(passage := script(speech)) <= UNREAD_WORDS:
            return []
        made_from = (model.identity, passage)
        rows = noted(self.document.notes, "statements", made_from, lambda: _write(model, speech))
        return [(sentence, passed) for sentence, passed in rows]

    @cached_property
    def selector(self) -> Selector:
        return Selector(self.document)


def _write(model: ChatModel, speech: Sequence[Utterance]) -> list[tuple[str, bool]]:
    reply = complete(model, prompt("summarise", passage=script(speech)), MOST_TOKENS)
    sentences = _SENTENCE_END.split(reply.text.strip())
    whole = _with_subjects(sentences[:-1] if reply.cut_short else sentences)
    checked: list[tuple[str, bool]] = []
    for sentence in dict.fromkeys(filter(None, whole)):
        if not REFERS_BACK.match(sentence):
            checked.append((sentence, is_supported(model, sentence, speech)))
        elif checked and checked[-1][1] and is_supported(model, sentence, speech):
            checked[-1] = (f"{checked[-1][0]} {sentence}", True)
        else:
            checked.append((sentence, False))
    return checked


def is_supported(model: ChatModel, sentence: str, speech: Sequence[Utterance]) -> bool:
    """Whether its words, names and numbers are all said, and it follows from where they are."""
    passage, claim = script(speech), without(sentence, "reporting")
    said = checks.in_one_spelling(f"{passage} {passage.replace('.', '')}")
    reworded = set(content(checks.in_one_spelling(claim))) - set(stems(said))
    if checks.invented(sentence, passage) or len(reworded) > 1 or _COPIED.search(sentence):
        return False
    # The model passes a list with one false item in it, and most readily a list of denials.
    if sentence.count(",") > (0 if has("negation", sentence) else 2) or sentence[0].islower():
        return False
    if guesses_gender(sentence, passage):
        return False
    texts = [said.text for said in speech]
    drawn_on = cover(texts, dict.fromkeys(terms(claim), 1.0), READ_WORDS)
    if _misattributed(sentence, speech, [speech[index] for index in drawn_on]):
        return False
    rows = {row for i in drawn_on for row in range(max(0, i - 1), min(len(speech), i + 2))}
    source = script(speech[row] for row in sorted(rows))
    least = ENTAILED_REWORDED if reworded else ENTAILED
    return bool(rows) and checks.entailment(model, source, sentence) >= least


def guesses_gender(sentence: str, passage: str) -> bool:
    """Whether it has a "he" or "she" that neither a name in it nor the passage accounts for."""
    if set(re.findall(r"(?<=[a-z,] )[A-Z]\w+", passage)) & set(sentence.split()) - {"Speaker"}:
        return False
    return any(pronouns.search(sentence) and not pronouns.search(passage) for pronouns in _GENDERS)


def _misattributed(
    sentence: str, speech: Sequence[Utterance], drawn_on: Sequence[Utterance]
) -> bool:
    """Whether it says of someone who gave their name what another says of themselves."""
    introduction = cue(f"(?:my name is|this is|i'm|i am) {re.escape(sentence.split()[0])}")
    named = {said.speaker for said in speech if introduction.search(said.text)}
    others = (said for said in drawn_on if said.speaker not in named)
    return bool(named) and any(cue("i|my").search(said.text) for said in others)


def _with_subjects(sentences: Sequence[str]) -> list[str]:
    """ "He" and "she" are the model's guesses, and may lose what they refer to."""
    subject, resolved = "", []
    for sentence in sentences:
        if _PRONOUN.match(sentence):
            sentence = _PRONOUN.sub(f"{subject} ", sentence, count=1) if subject else ""
        elif named := re.match(
            r"(?:The speaker|Speaker \d+|[A-Z]\w+ [A-Z]\w+)(?= [a-z])", sentence
        ):
            subject = named[0]
        else:
            subject = ""
        if re.match("The speaker|Speaker ", sentence):
            sentence = re.sub(r"\b(?:his|her) (\w+)", _their, sentence)
        resolved.append(sentence)
    return resolved


def _their(possessive: re.Match[str]) -> str:
    return possessive[0] if possessive[1] in listed("function") else f"their {possessive[1]}"
