"""From predictions to scored rows, task by task. A missing or unreadable answer scores zero."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from longear.bench import metrics, official
from longear.bench.items import Item
from longear.bench.judge import Judge
from longear.bench.metrics import THRESHOLDS
from longear.bench.predictions import Prediction
from longear.bench.scores import Row, Tally
from longear.bench.similarity import CaptionQuality
from longear.errors import InputError
from longear.reasoning.replies import answer_in, captions_in, choice_in, spans_in
from longear.span import Span, format_time

DURATION_EDGES = (5, 10, 15, 20, 30, 60)  # minutes
DURATIONS = ("0-5 min", "5-10 min", "10-15 min", "15-20 min", "20-30 min", "30-60 min", "60+ min")
POSITIONS = ("start", "middle", "end")  # thirds, as in the paper's table 3
RIGHT_MATCH = 0.5  # IoU from which a match counts as right, for "kept"
BLAB_SUBSET = 1800.0  # seconds: the paper's mIoU leaves out longer episodes


@dataclass
class Scorer:
    quality: CaptionQuality = field(default_factory=CaptionQuality)
    judge: Judge | None = None
    official: bool = False
    notes: list[str] = field(default_factory=list)

    def score(self, predictions: Sequence[Prediction]) -> list[Row]:
        """Rows for the predictions of one task."""
        task = predictions[0].item.task
        if missing := sum(prediction.response is None for prediction in predictions):
            fate = "are dropped" if self.official and task in ("tag", "dac", "tac") else "score 0"
            self.notes.append(
                f"{task}: {missing} of {len(predictions)} rows have no answer and {fate}"
            )
        if task == "chain":
            return list(self._chains(predictions))
        if task == "rubric":
            return self._rubrics(predictions)
        if task == "tac" and not self.official:
            texts = (text for p in predictions for text in (_label(p.item), answer_in(p.text)))
            self.quality.prepare(texts)
        scorers = {
            "tag": self._tag,
            "dac": self._dac,
            "tac": self._tac,
            "absent": self._absent,
            "ads": self._ads,
            "accuracy": self._accuracy,
        }
        return [row for prediction in predictions if (row := scorers[task](prediction))]

    def _tag(self, prediction: Prediction) -> Row | None:
        item, found = prediction.item, spans_in(answer_in(prediction.text))[:1]
        references = [item.span] if item.span else spans_in(_label(item))[:1]
        if self.official:
            iou = official.tag(item.label, prediction.response)
        else:
            iou = references[0].iou(found[0]) if references and found else 0.0
        if not self._usable(item, references) or iou is None:
            return None
        tallies = _recalls(iou) | _answer_faults(item, found)
        if prediction.guessed is not None and iou >= RIGHT_MATCH:
            tallies["kept"] = (not prediction.guessed, 1)
        return _row(prediction, tallies, references, list(zip(references, found, strict=False)))

    def _dac(self, prediction: Prediction) -> Row | None:
        item, captions = prediction.item, captions_in(answer_in(prediction.text))
        references = captions_in(_label(item))
        if not self._usable(item, [span for span, _ in references]):
            return None
        self.quality.prepare(text for _, text in (*references, *captions))
        if self.official:
            values = official.dac(item.label, prediction.response, self.quality)
        else:
            values = metrics.dac_at(references, captions, self.quality) if references else [0.0] * 3
        if values is None:
            return None
        tallies: dict[str, Tally] = {self.quality.name: (fmean(values), 1)}
        tallies |= {f"@{t}": (value, 1) for t, value in zip(THRESHOLDS, values, strict=True)}
        # Drift shows as the right words at the wrong time, so here captions are paired by meaning.
        pairs = [
            (span, max(captions, key=lambda c: self.quality.similarity(text, c[1]))[0])
            for span, text in (references if captions else ())
        ]
        return _row(prediction, tallies | _answer_faults(item, [s for s, _ in captions]), [], pairs)

    def _tac(self, prediction: Prediction) -> Row | None:
        item, caption = prediction.item, answer_in(prediction.text)
        targets = [item.span] if item.span else spans_in(item.prompt)[:1]
        self._note_overrun(item, targets)
        if self.official:
            value = official.tac(item.label, prediction.response, self.quality)
        else:
            value = self.quality(_label(item), caption) if caption else 0.0
        if value is None:
            return None
        tallies: dict[str, Tally] = {self.quality.name: (value, 1), "unanswered": (not caption, 1)}
        return _row(prediction, tallies, targets)

    def _absent(self, prediction: Prediction) -> Row:
        said = answer_in(prediction.text)
        return _row(prediction, {"refused": (bool(said) and not spans_in(said), 1)})

    def _ads(self, prediction: Prediction) -> Row:
        item, found = prediction.item, spans_in(answer_in(prediction.text))
        self._note_overrun(item, item.label)
        shared, answered, true = metrics.frame_counts(item.label, found)
        tallies: dict[str, Tally] = {
            "frame F1": (2 * shared, answered + true),
            "precision": (shared, answered),
            "recall": (shared, true),
        }
        if (item.duration or 0) <= BLAB_SUBSET:
            tallies |= _recalls(metrics.union_iou(item.label, found))
        return _row(prediction, tallies | _answer_faults(item, found))

    def _accuracy(self, prediction: Prediction) -> Row:
        choice = choice_in(prediction.text, prediction.item.options)
        right = choice == prediction.item.label
        return _row(prediction, {"accuracy": (right, 1), "unanswered": (choice is None, 1)})

    def _chains(self, predictions: Sequence[Prediction]) -> Iterator[Row]:
        chains: dict[str, list[Prediction]] = {}
        for prediction in sorted(predictions, key=lambda prediction: prediction.item.chain[1]):
            chains.setdefault(prediction.item.chain[0], []).append(prediction)
        for name, chain in chains.items():
            if len(chain) != metrics.CHAIN_LENGTH:
                self.notes.append(f"{chain[0].item.origin}: its chain has {len(chain)} questions")
            right = [choice_in(p.text, p.item.options) == p.item.label for p in chain]
            tallies: dict[str, Tally] = {"score": (metrics.chain_score(right), 1)}
            tallies |= {f"Q{step}": (verdict, 1) for step, verdict in enumerate(right, 1)}
            yield replace(_row(chain[0], tallies), id=name)

    def _rubrics(self, predictions: Sequence[Prediction]) -> list[Row]:
        if not self.judge:
            raise InputError("rubric answers need a judge; name its server with --judge URL")
        answers = [(prediction.item, answer_in(prediction.text)) for prediction in predictions]
        values = self.judge.grade(answers, self.notes)
        return [_row(p, {"score": (v, 1)}) for p, v in zip(predictions, values, strict=True)]

    def _usable(self, item: Item, references: Sequence[Span]) -> bool:
        """A row whose label is missing is a broken line, which was noted and now scores zero."""
        self._note_overrun(item, references)
        if references or item.label is None or self.official:
            return True
        self.notes.append(f"{item.origin}: the reference holds no span, so the row is left out")
        return False

    def _note_overrun(self, item: Item, references: Sequence[Span]) -> None:
        end = max((span.end for span in references), default=0)
        if item.duration and end > math.ceil(item.duration):
            self.notes.append(
                f"{item.origin}: the reference runs to {format_time(end)}, "
                f"past the end of {item.recording} at {format_time(item.duration)}"
            )


def _label(item: Item) -> str:
    return Prediction(item, item.label).text


def _recalls(iou: float) -> dict[str, Tally]:
    return {"mIoU": (iou, 1)} | {f"R@{t}": (iou >= t, 1) for t in THRESHOLDS}


def _answer_faults(item: Item, found: Sequence[Span]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {"unanswered": (not found, 1)}
    if item.duration:
        tallies["outside"] = (metrics.times_outside(found, item.duration), 2 * len(found))
    return tallies


def _row(
    prediction: Prediction,
    tallies: dict[str, Tally],
    targets: Sequence[Span] = (),
    pairs: Sequence[tuple[Span, Span]] = (),
) -> Row:
    item = prediction.item
    row = Row(item.task, item.id, dict(item.facets), tallies)
    if prediction.latency is not None:
        tallies["seconds"] = (prediction.latency, 1)
    if prediction.well_formed is not None:
        tallies["well formed"] = (bool(prediction.well_formed), 1)
    if duration := item.duration:
        row.facets["duration"] = duration_class(duration)
        if targets:
            row.facets["position"] = position(targets[0].middle / duration)
        row.errors = [(ref.middle / duration, metrics.signed_error(ref, got)) for ref, got in pairs]
    return row


def duration_class(seconds: float) -> str:
    return DURATIONS[bisect_left(DURATION_EDGES, seconds / 60)]


def position(share: float) -> str:
    return POSITIONS[min(int(share * len(POSITIONS)), len(POSITIONS) - 1)]
