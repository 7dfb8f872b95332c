"""Captions: what happens in a span, the words that best stand for it, and what else is heard."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cache, cached_property
from itertools import groupby, pairwise, takewhile

from longear.errors import ModelError
from longear.models.chat import ChatModel
from longear.reasoning import Caption, DenseCaptioning, Move, TargetedCaptioning, Trajectory
from longear.search.document import Document
from longear.span import Span, hull
from longear.store.corrections.names import is_given
from longear.text.lexical import cue, words
from longear.text.wording import capital, say, series
from longear.thinkers.builtin import keywords
from longear.thinkers.builtin.checks import borrowed
from longear.thinkers.builtin.excerpts import Excerpt, shortening
from longear.thinkers.builtin.notes import noted, tracks_fingerprint
from longear.thinkers.builtin.prompting import Models, length, warn
from longear.thinkers.builtin.scenery import backgrounds, scene, sounds_in, tally
from longear.thinkers.builtin.statements import Statements
from longear.tracks.records import Tracks

MOST_WORDS = 60  # A Chinese character counts as one.
STATED_WORDS = 30  # of those, for the model's sentences
REPEATED = 0.9  # share of its words in the quotation, from which such a sentence adds nothing
QUOTED_WORDS = range(52, 0, -2)  # tried in turn, until the rest of the caption fits too
# Speech is called narration where this share of its words are in the past tense, and this share
# are "he", "she" and the like.
PAST, THIRD_PERSON = 0.05, 0.02
# People and desks make these all the time, so beside speech they say nothing.
INCIDENTAL = frozenset({"breathing", "keyboard", "mouse click", "page turn", "throat clearing"})


@dataclass
class Captioner:
    document: Document
    models: Models

    def think(self, task: DenseCaptioning | TargetedCaptioning, trajectory: Trajectory) -> Move:
        span = task.span
        if trajectory.may_crop and not trajectory.crops:
            return Move(f"Cropping {span.clock()} to caption it.", crop=(span,))
        sections = [section for section in trajectory.timeline if section.overlap(span)]
        if not trajectory.crops and sections:
            main = max(sections, key=span.overlap)
            answer = [Caption(span.start, span.end, main.text)]
            return Move("Without a crop, there is only the timeline to go on.", answer=answer)
        try:
            return self._written(task, sections, self.models.reader)
        except ModelError as error:
            warn(error, "captions only quote")
            self.models = Models()  # The other sections need not each wait for it to fail.
            return self._written(task, sections, None)

    def _written(
        self,
        task: DenseCaptioning | TargetedCaptioning,
        sections: Sequence[Span],
        model: ChatModel | None,
    ) -> Move:
        span, statements = task.span, Statements(self.document, model)
        if isinstance(task, TargetedCaptioning):
            context = keywords.Context(self.document, hull([span, *sections]))
            caption = Caption(span.start, span.end, _caption(context, statements, span))
            return Move("Captioned the span.", answer=[caption])

        def write() -> list[tuple[float, float, str]]:
            return list(map(astuple, _dense(statements, span)))

        # Only a whole section's are worth keeping, since other spans are seldom asked twice.
        notes = self.document.notes if [s.span for s in sections] == [span] else {}
        made_from = (model and model.identity, self._tracks, span.start, span.end)
        captions = [Caption(*row) for row in noted(notes, "captions", made_from, write)]
        thought = f"Wrote {len(captions)} captions, cut where subject, voice or scene changes."
        return Move(thought, answer=captions)

    @cached_property
    def _tracks(self) -> str:
        return tracks_fingerprint(self.document.tracks)


def _dense(statements: Statements, section: Span) -> list[Caption]:
    """A caption for each passage of `section`. Neighbours that would read the same are joined."""
    document = statements.document
    parts = [part.clip(section) for part in document.passages if part.overlap(section)]
    context, written = keywords.Context(document, section), []
    for text, group in groupby(parts, key=lambda part: _caption(context, statements, part)):
        first, *rest = group
        whole = hull([first, *rest])
        text = _caption(context, statements, whole) if rest else text
        written.append(Caption(whole.start, whole.end, text))
    return written


def _caption(context: keywords.Context, statements: Statements, span: Span) -> str:
    tracks, language = context.tracks.within(span), context.document.language
    stated: list[str] = []
    for sentence in statements.supported(span):
        if length(" ".join([*stated, sentence])) <= STATED_WORDS:
            stated.append(sentence)
    subject, narrated = cache(lambda: keywords.subject(context, span)), _is_narration(tracks)
    several = len({said.speaker for said in context.tracks.speech}) > 1 and not narrated
    for quoted in takewhile(bool, shortening(context.document.transcript, span, QUOTED_WORDS)):
        said = " ".join(excerpt.text for excerpt in quoted)
        new = [sentence for sentence in stated if borrowed(sentence, said) < REPEATED]
        numbered = several or "Speaker" in "".join(new)
        sentences = [
            *new,
            *_turns(quoted, "" if new else subject(), narrated, numbered, language),
            *_setting(tracks, span, quoted, language),
        ]
        if length(text := say(language, "space").join(map(capital, sentences))) <= MOST_WORDS:
            return text
    return capital(scene(tracks, span, language)) + say(language, "stop")


def _setting(tracks: Tracks, span: Span, quoted: Sequence[Excerpt], language: str) -> Iterator[str]:
    if beds := backgrounds(tracks, span, language, tempo=False):
        yield say(language, "behind", backgrounds=series(language, beds))
    if sounds := [sound for sound in sounds_in(tracks, span) if sound.label not in INCIDENTAL]:
        later = all(sound.start >= quoted[-1].end for sound in sounds)
        named = series(language, tally(sounds, language))
        yield say(language, "then" if later else "meanwhile", sounds=named)


def _turns(
    quoted: Sequence[Excerpt], subject: str, narrated: bool, numbered: bool, language: str
) -> list[str]:
    """One sentence for each speaker's turn among the excerpts. `numbered` keeps "Speaker 2"."""
    turns = [list(turn) for _, turn in groupby(quoted, key=lambda excerpt: excerpt.speaker)]
    sentences = []
    for before, turn in zip([None, *turns], turns, strict=False):
        name = turn[0].speaker
        if not (name and (is_given(name) or numbered or len(turns) > 1)):
            name = say(language, "narrator" if narrated else "voice")
        follows = not before or turn[0].index == before[-1].index + 1
        text = quotation(turn, turn[0].opens and follows, language)
        asked = sum(excerpt.text.endswith(("?", "？")) for excerpt in turn)
        verb = "asks" if 2 * asked >= len(turn) else "says"
        if before and follows and turn[0].reply:
            verb = "answers"
        verb += "_about" if subject and len(turns) == 1 else ""  # A dialogue shows its own.
        sentences.append(say(language, verb, who=name, subject=subject, words=text))
    return sentences


def _is_narration(tracks: Tracks) -> bool:
    text = " ".join(utterance.text for utterance in tracks.speech)
    past, third = (len(cue(name).findall(text)) for name in ("{past}", "{third_person}"))
    count = len(words(text))
    return past >= PAST * count and third >= THIRD_PERSON * count


def quotation(turn: Sequence[Excerpt], opens: bool, language: str) -> str:
    """The excerpts as running text, with a mark wherever words are left out."""
    text = capital(turn[0].text) if opens else say(language, "gap").strip() + turn[0].text
    for before, excerpt in pairwise(turn):
        joined = excerpt.index == before.index + 1
        # Chinese has no spaces, but a sentence that Whisper left unpunctuated needs one.
        space = " " if text[-1].isalnum() else say(language, "space")
        text += (space if joined else say(language, "gap")) + excerpt.text
    closed = text.endswith(tuple(".!?。！？…"))
    return text if closed else text.rstrip(",;:，；：、") + say(language, "gap").strip()
