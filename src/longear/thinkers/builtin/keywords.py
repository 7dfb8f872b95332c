"""What a span is about without a language model: its keywords, or else what is heard in it."""

from functools import lru_cache

from longear.models.arrays import unit
from longear.models.embedder import Vectors
from longear.search.document import Document
from longear.search.models import embedder
from longear.span import Span
from longear.text.wording import capital, say, series
from longear.thinkers.builtin import topics
from longear.thinkers.builtin.scenery import backgrounds, scene
from longear.tracks.records import Tracks, join_words

MOST_TOPICS = 3
SHORTLIST = 12  # topics whose meaning is compared with that of the speech
NAME_FIT = 0.3  # the least cosine given to a name, which means little to the embedder
RUNNER_UP = 0.12  # of the best topic's worth; a title is better short than padded
SOLID = 0.3  # the worth of a topic that is said three times in its section, and fits its passage
MOSTLY_SPEECH = 0.1  # the share of a section that speech has to fill to give it its title
OPENING_WORDS = 6


class Context:
    """A section, with what all of its passages need of it."""

    def __init__(self, document: Document, section: Span) -> None:
        self.document, self.tracks = document, document.tracks.within(section)
        self.stems = topics.stems_in(self.tracks.speech)


def keywords(document: Document, section: Span) -> str:
    context = Context(document, section)
    view, language = context.tracks, document.language
    if not is_talk(view, section) and (beds := backgrounds(view, section, language)):
        return capital(series(language, beds))
    if not view.speech:
        return capital(scene(view, section, language))
    if worth := _worth(context, section):
        chosen = _best(worth, RUNNER_UP * max(worth.values()))
        return capital(series(language, [topic.text.removeprefix("the ") for topic in chosen]))
    first = view.speech[0]
    opening = join_words((word.text for word in first.words[:OPENING_WORDS]), first.language)
    return opening + say(language, "gap").strip() * (len(first.words) > OPENING_WORDS)


def is_talk(tracks: Tracks, span: Span) -> bool:
    return sum(map(span.overlap, tracks.speech)) >= MOSTLY_SPEECH * span.duration


def subject(context: Context, passage: Span) -> str:
    """The topics of `passage` that also recur in its section; often there are none."""
    chosen = _best(_worth(context, passage, SOLID), SOLID)
    return series(context.document.language, [topic.text for topic in chosen])


def _best(worth: dict[topics.Topic, float], least: float) -> list[topics.Topic]:
    kept = {topic: value for topic, value in worth.items() if value >= least}
    return topics.best(kept, MOST_TOPICS)


def _worth(context: Context, span: Span, least: float = 0) -> dict[topics.Topic, float]:
    """Topics by how they recur in the section, and how close they are in meaning to `span`."""
    transcript = context.document.transcript
    speech = [u for u in context.tracks.within(span).speech if span.covers(u.middle)]
    salience = topics.salience(speech, context.stems, topics.stems_overall(context.document))
    ranked = sorted(salience, key=lambda topic: -salience[topic])
    shortlist = [topic for topic in ranked[:SHORTLIST] if salience[topic] > 2 * least]
    inside = transcript.inside([span])
    meaning = unit(transcript.sizes[inside] @ transcript.vectors[inside])
    fits = (_vector(topic.text) @ meaning for topic in shortlist)
    return {
        topic: salience[topic] * max(float(fit), NAME_FIT if topic.name else 0.01)
        for topic, fit in zip(shortlist, fits, strict=True)
    }


@lru_cache(maxsize=2**13)
def _vector(topic: str) -> Vectors:
    """Embedding is most of a caption's time, and a topic is by its nature one that recurs."""
    vector: Vectors = embedder()([topic])[0]
    return vector
