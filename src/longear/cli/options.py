"""The arguments and flags that commands share. `recording.options` checks their values."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]
Flags = Mapping[str, tuple[type, str, str]]
"""By the name of a field of `Options`: its type, its placeholder and its help."""

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="An audio or video file.", readable=False)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Ray = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Do the work on the Ray cluster at HOST:PORT."),
]
ShowTrace = Annotated[bool, typer.Option("--trace", help="Also show the steps that led to it.")]

HEARING: Flags = {
    "speech_model": (str, "NAME", "A Parakeet or Whisper checkpoint: on the hub, or a folder."),
    "language": (str, "CODE", "The spoken language, such as en or zh. Detected by default."),
    "glossary": (str, "TERMS", "Names to spell as given: a list with commas, or a text file."),
    "script": (str, "NAME", "Write Chinese in simplified or traditional characters."),
    "speakers": (str, "N", "How many people speak. Counted by default."),
    "speaker_model": (str, "NAME", "A speaker encoder in ONNX: on the hub, a folder or built-in."),
    "audio_tracks": (str, "N,N", "The audio tracks to hear, counted from 1."),
    "sound_model": (str, "NAME", "An AudioSet tagger in ONNX on the hub, or a folder."),
    "device": (str, "NAME", "Where the speech model, or a checkpoint, runs: cpu or cuda."),
    "threads": (int, "N", "How many processor cores to use. All by default."),
}
THINKING: Flags = {
    "steps": (int, "N", "The most think-crop-answer steps. 4 by default."),
    "llm": (str, "URL", "Think with a text model on an OpenAI-compatible server."),
    "audio_llm": (str, "URL", "Think with an audio model on such a server."),
    "llm_model": (str, "NAME", "Which model to ask for, if the server has several."),
    "checkpoint": (str, "NAME", "Think with a Qwen3-Omni checkpoint on the hub, or a folder."),
    "downsample": (int, "N", "Thin the whole-recording view. 1 by default; 2 for a checkpoint."),
    "listen": (str, "MODE", "What an audio model hears: propose (default), scan or free."),
    "context": (int, "TOKENS", "The model's context budget. 8192 by default."),
    "requests": (int, "N", "How many requests may run at once. 4 by default."),
    "timeout": (float, "SECONDS", "How long to wait for one reply. 120 by default."),
}


def with_options(*groups: Flags) -> Callable[[Command], Command]:
    """Add shared flags to a command, which receives those that were given as `options`."""
    flags = {name: flag for group in groups for name, flag in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
            command(**arguments, options=given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        parameters = own + [_parameter(name, *flag) for name, flag in flags.items()]
        vars(wrapper)["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def _parameter(name: str, kind: type, placeholder: str, help: str) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=placeholder, help=help)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )
