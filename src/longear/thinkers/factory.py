"""From a user's options to a thinker. Only the code of the chosen one is imported."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from longear.errors import require_extra
from longear.reasoning import Heard, Thinker
from longear.store import private_folder
from longear.thinkers.options import ThinkerOptions

if TYPE_CHECKING:
    from longear.models.chat.server import Server
    from longear.thinkers.checkpoint.shared import Checkpoint

ThinkerMaker = Callable[[Heard], Thinker]


def thinker_maker(options: ThinkerOptions) -> ThinkerMaker:
    """What makes each recording's thinker. They share one client, and its limit on requests."""
    if options.checkpoint:
        checkpoint = _checkpoint(options)
        from longear.thinkers.checkpoint.thinker import CheckpointThinker

        return lambda heard: CheckpointThinker(heard, checkpoint, options.factor, options.sample)
    if options.server:
        return _served(options, connect(options))
    if options.baseline == "bm25":
        from longear.thinkers.baselines.bm25 import KeywordThinker

        return KeywordThinker
    if options.baseline == "no-audio":
        from longear.thinkers.baselines.no_audio import ChanceThinker

        return partial(ChanceThinker, sample=options.sample)
    from longear.thinkers.builtin import BuiltinThinker, Models

    return partial(BuiltinThinker, downsample=options.factor, models=Models.local())


def admit(options: ThinkerOptions, path: Path, tracks: Sequence[int] | None) -> None:
    """Refuse a recording that a checkpoint's context cannot hold, going by the file's header."""
    if options.checkpoint:
        from longear.audio import Source

        _checkpoint(options).admit(Source(path, tracks).estimated_duration, options.factor)


def connect(options: ThinkerOptions, flag: str | None = None) -> "Server":
    """A client for the server in `options`, which the user named with `flag`. Nothing is sent."""
    from longear.models.chat.server import Server

    return Server(
        options.server or "",
        options.llm_model,
        flag=flag or ("--llm" if options.llm else "--audio-llm"),
        cache=private_folder("replies"),
        requests=options.requests,
        timeout=options.timeout,
        sample=options.sample,
    )


def _checkpoint(options: ThinkerOptions) -> "Checkpoint":
    require_extra("train", "--checkpoint", "torch", "transformers", "accelerate", "peft")
    from longear.thinkers.checkpoint.shared import checkpoint

    return checkpoint(options.checkpoint or "", options.device, options.threads)


def _served(options: ThinkerOptions, server: "Server") -> ThinkerMaker:
    from longear.thinkers.baselines.no_audio import NoAudioThinker
    from longear.thinkers.baselines.whole import WholeThinker
    from longear.thinkers.baselines.window import WindowThinker
    from longear.thinkers.served.audio import AudioThinker
    from longear.thinkers.served.free import FreeThinker
    from longear.thinkers.served.lines import Budget
    from longear.thinkers.served.text import TextThinker

    budget, factor = Budget(options.context), options.factor
    if options.baseline:
        kind: dict[str, Callable[..., Thinker]] = {
            "no-audio": NoAudioThinker,
            "whole": WholeThinker,
            "window": WindowThinker,
        }
        # Dense captions of a whole recording come in one reply, and no tracks share the context.
        return partial(kind[options.baseline], server=server, max_tokens=options.context // 2)
    if options.llm:
        return lambda heard: TextThinker(heard, server, budget, factor)
    if options.listen == "free":
        return lambda heard: FreeThinker(heard, server, budget)
    return lambda heard: AudioThinker(heard, server, budget, factor, options.listen == "scan")
