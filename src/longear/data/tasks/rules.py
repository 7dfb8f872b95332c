"""All of one recording's labels, by rule."""

import math
import random
from collections.abc import Iterator

from longear.bench.scoring import POSITIONS
from longear.data.records import Annotation, Label, Passage, TaskName, by_rule, digest
from longear.data.tasks import captions
from longear.data.tasks.lookup import AnnotationIndex
from longear.data.tasks.phrasing import Phrasing
from longear.data.tasks.queries import Queries
from longear.data.tasks.spread import spread
from longear.reasoning import Caption
from longear.span import Span

STRIDE = 300.0  # seconds of a recording for each further target in each of its thirds


def by_rules(annotation: Annotation, count: int | None, seed: int) -> list[Label]:
    """Dense captions, and up to `count` labels for each of TAG and TAC."""
    index, maker = AnnotationIndex(annotation), by_rule(seed)
    count = count or len(POSITIONS) * math.ceil(annotation.duration / STRIDE)

    def phrasing(*subject: object) -> Phrasing:
        """Each draws apart from the others, so that a change in one place moves little else."""
        return Phrasing(annotation, random.Random(digest(seed, annotation.sha256, *subject)))

    def label(task: TaskName, span: Span, text: str, kind: str = "", *marks: Span) -> Label:
        times = round(span.start, 3), round(span.end, 3)
        return Label(*times, annotation.name, task, text, annotation.language, maker, kind, marks)

    def described(task: TaskName, parts: list[Passage]) -> Iterator[Caption]:
        for part in parts:
            if part.duration and (
                text := captions.caption(part, index, phrasing(task, part.start))
            ):
                yield Caption(part.start, part.end, text)

    forms, order = (list(annotation.passages), list(captions.scenes(index))), phrasing("TAC").rng

    def targets(third: Span) -> list[Iterator[Caption]]:
        here = ([part for part in form if third.covers(part.middle)] for form in forms)
        return [described("TAC", order.sample(parts, len(parts))) for parts in here]

    say = phrasing("TAG")
    queries = spread(annotation.whole, count, lambda t: Queries(index, say, t).forms(), say.rng)
    return [
        *(label("DAC", c, c.text) for c in described("DAC", forms[0])),
        *(label("TAG", q, q.text, q.kind, *q.landmarks) for q in queries),
        *(label("TAC", c, c.text) for c in spread(annotation.whole, count, targets, order)),
    ]
