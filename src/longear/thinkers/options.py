"""What a user may choose about who thinks. Importing this loads no model and no client."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from longear.errors import InputError

Listen = Literal["propose", "scan", "free"]
Baseline = Literal["bm25", "no-audio", "window", "whole"]

# Room for the instructions, a question with its options, a few track lines and a reply.
SMALLEST_CONTEXT = 1024
FACTORS = (1, 2, 4, 8)  # of a checkpoint's downsampling: those that the paper tries
BEST_FACTOR = 2


@dataclass(frozen=True)
class ThinkerOptions:
    """With nothing set, the built-in thinker answers and nothing leaves the machine."""

    llm: str | None = None
    """Base URL of an OpenAI-compatible server with a text model."""
    audio_llm: str | None = None
    """Base URL of such a server with an audio model."""
    llm_model: str | None = None
    """The model to ask for; by default the only one that the server lists."""
    checkpoint: str | None = None
    """A Qwen3-Omni checkpoint, such as LAT-Audio: its name on the hub, or a folder."""
    device: str | None = None
    """Where the checkpoint runs, or without one the speech model: `cpu`, `cuda` or `cuda:N`."""
    threads: int | None = None
    listen: Listen = "propose"
    """What an audio model hears: the index's candidates, every window, or its own crops."""
    context: int = 8192
    """Tokens that the text of a request and its reply may take together."""
    requests: int = 4
    """How many requests may be under way at once."""
    timeout: float = 120.0
    """Seconds to wait for one reply."""
    baseline: Baseline | None = None
    downsample: int | None = None
    """The whole view keeps one sentence, or one audio token, in this many; crops stay whole."""
    sample: int | None = None
    """Which sampled run this is. Without it, decoding is greedy."""

    def __post_init__(self) -> None:
        for name, value, kind in (
            ("--listen", self.listen, Listen),
            ("--baseline", self.baseline or "bm25", Baseline),
        ):
            if value not in get_args(kind):
                raise InputError(f"{name} is one of {', '.join(get_args(kind))}, not {value!r}")
        for wrong, message in (
            (self.llm and self.audio_llm, "give --llm or --audio-llm, not both"),
            (self.llm_model and not self.server, "--llm-model needs --llm or --audio-llm"),
            (self.listen != "propose" and not self.audio_llm, "--listen needs --audio-llm"),
            (self.context < SMALLEST_CONTEXT, f"--context must be {SMALLEST_CONTEXT} or more"),
            (self.factor < 1, "--downsample must be 1 or more"),
            (
                self.checkpoint and (self.server or self.baseline),
                "give --checkpoint without --llm, --audio-llm or --baseline",
            ),
            (
                self.checkpoint and self.factor not in FACTORS,
                "--downsample is 1, 2, 4 or 8 with --checkpoint",
            ),
            (
                self.factor > 1 and (self.baseline or self.listen == "free"),
                "--downsample does not apply to a baseline or to --listen free",
            ),
            (self.baseline and self.listen != "propose", "give --baseline or --listen, not both"),
            (self.requests < 1, "--requests must be 1 or more"),
            (not 0 < self.timeout < math.inf, "--timeout must be a positive number of seconds"),
            (
                self.baseline in ("window", "whole") and not self.audio_llm,
                f"the {self.baseline} baseline needs --audio-llm",
            ),
            (self.baseline == "bm25" and self.server, "the bm25 baseline uses no server"),
        ):
            if wrong:
                raise InputError(message)

    @property
    def factor(self) -> int:
        """`downsample`, or else the thinker's default."""
        default = BEST_FACTOR if self.checkpoint else 1
        return default if self.downsample is None else self.downsample

    @property
    def server(self) -> str | None:
        return self.llm or self.audio_llm

    @property
    def is_builtin(self) -> bool:
        return not (self.server or self.checkpoint or self.baseline)
