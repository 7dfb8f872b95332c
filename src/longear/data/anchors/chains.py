"""Three questions about one edit, with options that give nothing away.

The options are written first, from four sites that were drawn alike. Only then does a draw decide
which site is edited, and how many edits there are. So no wrong option is made from the right one.
"""

from dataclasses import dataclass
from itertools import combinations, product

from longear.audio.operators import Edit, time_map
from longear.data.anchors.sites import ATTEMPTS, LEGIBLE, MOST_EDITS, Site, SiteSampler
from longear.data.records import Language
from longear.data.wording import table
from longear.reasoning.tasks import Refusal
from longear.span import Span, format_time

# Every option has the same ordinal, and a third occurrence would tell the count.
ORDINALS = (1, 1, 2)
DISTINCT = 20.0  # seconds at least between the times on offer


@dataclass(frozen=True)
class Link:
    question: str
    options: tuple[str, ...]
    right: int
    evidence: Span
    """Where the answer is heard, on the edited clock."""


@dataclass(frozen=True)
class Chain:
    edits: tuple[Edit, ...]
    """To be planted, on the original clock."""
    links: tuple[Link, ...]


def draw_chain(sampler: SiteSampler, language: Language, sound: str = "") -> Chain:
    """`sound` is the planted sound in words. It raises `Refusal` if no chain fits."""
    rng, whole = sampler.rng, sampler.transcript.whole
    ordinal, counts, sites = _candidates(sampler)
    phrases = table("anchors/phrases")[language]
    wording = {name: rng.choice(forms) for name, forms in phrases.items() if name != "space"}
    values = {"sound": sound, "ordinal": phrases["ordinals"][ordinal - 1]}
    places = {
        (number, count): wording["place_option"].format(
            count=count, time=format_time(_landed(sites[number], ordinal, whole).start), **values
        )
        for number, count in product(rng.sample(range(len(sites)), 2), counts)
    }

    real, count = rng.choice(list(places))
    site = sites[real]
    edits = tuple(sorted(site.edits[:count], key=lambda edit: edit.start))
    clock = time_map(edits, whole.end)

    def link(name: str, options: list[str], right: str, evidence: Span) -> Link:
        question = phrases["space"].join((wording[sampler.kind], wording[name])).format(**values)
        shuffled = tuple(rng.sample(options, len(options)))
        return Link(question, shuffled, shuffled.index(right), clock.move(evidence.span))

    quotes = [" ".join(s.quote.transcription.split()) for s in sites]
    relatives = [" ".join(s.relative.transcription.split()) for s in sites]
    there = "during" if sampler.kind in LEGIBLE else "before"
    links = (
        link("place", list(places.values()), places[real, count], site.edits[ordinal - 1]),
        link(there, quotes, quotes[real], site.quote),
        link("onward", relatives, relatives[real], site.relative),
    )
    return Chain(edits, links)


def _candidates(sampler: SiteSampler) -> tuple[int, list[int], list[Site]]:
    """The ordinal, two counts and four sites, of which any pairing makes a sound question."""
    rng, whole = sampler.rng, sampler.transcript.whole
    ordinal = rng.choice(ORDINALS)
    counts = rng.sample(range(ordinal, MOST_EDITS + 1), 2)
    for _ in range(ATTEMPTS // 10):
        sites = sampler.sites(ordinal, max(counts))
        landed = [_landed(site, ordinal, whole) for site in sites]
        apart = all(abs(a.start - b.start) >= DISTINCT for a, b in combinations(landed, 2))
        # No time may lie past the end of any recording that could come of this.
        ends = (time_map(s.edits[:n], whole.end).edited[-1] for s, n in product(sites, counts))
        if apart and max(span.start for span in landed) < min(ends):
            return ordinal, counts, sites
    raise Refusal("too short for times that can be told apart")


def _landed(site: Site, ordinal: int, whole: Span) -> Span:
    """Where the site's own edit would lie on the edited clock."""
    return time_map(site.edits[:ordinal], whole.end).move(site.edits[ordinal - 1].span)
