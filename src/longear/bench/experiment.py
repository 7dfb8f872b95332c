"""Who answers a benchmark, and with which of the paper's ablations."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from longear.bench.items import Item, Maker
from longear.errors import InputError
from longear.jobs.record_io import Record
from longear.models import hub
from longear.recording.options import Options
from longear.thinkers.factory import connect

# These change how soon an answer comes, not what it is, so a run may resume with others.
PACE = ("requests", "timeout", "threads")


@dataclass(frozen=True)
class Experiment:
    given: Mapping[str, Any] = field(default_factory=dict)
    """The options of `longear.open`, among them `baseline`, `steps` and `downsample`."""
    timeline: bool = True
    cropping: bool = True
    runs: int = 1
    constrained: bool = True
    """Whether a checkpoint's decoding is held to the protocol."""

    def __post_init__(self) -> None:
        if self.runs < 1:
            raise InputError(f"--runs must be 1 or more, not {self.runs}")
        if not (self.constrained or self.given.get("checkpoint")):
            raise InputError("--unconstrained needs --checkpoint")

    @cached_property
    def options(self) -> Options:
        """With the server's model named, which also shows at once whether it can be reached."""
        options = Options.of(self.given)
        if not options.server:
            return options
        server = connect(options)
        return replace(options, llm_model=server.model)

    @property
    def name(self) -> str:
        options = self.options
        listen = options.listen if options.audio_llm and not options.baseline else None
        model = Path(options.checkpoint).name if options.checkpoint else options.llm_model
        who = " ".join(filter(None, (model, options.baseline, listen))) or "built-in"
        ablations = {
            "no timeline": not self.timeline,
            "no cropping": not self.cropping,
            "unconstrained": not self.constrained,
            f"{options.steps} steps": options.steps,
            f"downsample {options.downsample}": options.factor
            != replace(options, downsample=None).factor,
        }
        return ", ".join([who, *(name for name, used in ablations.items() if used)])

    @property
    def settings(self) -> Record:
        chosen = {k: v for k, v in asdict(self.options).items() if v is not None and k not in PACE}
        if self.options.checkpoint:  # A folder that has been trained further is another system.
            chosen["checkpoint"] = hub.identity(self.options.checkpoint)
            chosen["constrained"] = self.constrained
        as_read_back: Record = json.loads(json.dumps(chosen))
        return as_read_back | {"timeline": self.timeline, "cropping": self.cropping}

    def circularity(self, items: Sequence[Item]) -> str:
        """A warning, if any labels came from the system that is scored on them."""
        options = self.options
        reads_index = not options.checkpoint and options.baseline in (None, "bm25")

        def own(maker: Maker) -> bool:
            indexed = reads_index and maker.name.startswith("longear ")
            return indexed or maker.name == options.llm_model

        if not (count := sum(any(map(own, item.makers + item.annotators)) for item in items)):
            return ""
        return (
            f"{count} of {len(items)} rows were labelled from the index or the model that "
            f"{self.name} answers with, so its own mistakes count as right; "
            "do not compare these scores with another system's"
        )

    @property
    def samples(self) -> list[int | None]:
        """A single run is greedy; several are sampled, as in the paper's section 8.3."""
        return [None] if self.runs == 1 else list(range(1, self.runs + 1))
