"""`longear speakers`."""

import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

import longear
from longear.cli.opening import open_recording
from longear.cli.options import HEARING, AsJson, File, with_options
from longear.cli.output import note, print_json, print_rows
from longear.errors import InputError
from longear.span import format_time

if TYPE_CHECKING:
    from longear.store.speakers import Speaker


@with_options(HEARING)
def speakers(
    file: File,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--name",
            metavar="WHO=NAME",
            help="Name a speaker, as in 2=Guest. An empty name undoes it.",
        ),
    ] = None,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """List who speaks, or name them for every later output.

    A name that was given to a like voice in another recording is suggested, and never applied.
    """
    pairs = [text.partition("=") for text in names or ()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError("--name takes a speaker and a name, as in --name 2=Guest")
    recording = open_recording(file, options)
    if pairs:
        recording.name_speakers({who: name for who, _, name in pairs})
    people = recording.speakers
    suggested = {each.speaker: each for each in longear.Library().suggest_names(recording)}
    if as_json:
        from longear.export.document import plain

        print_json([plain(each) | {"suggestion": suggested.get(each.name)} for each in people])
    elif people:
        rows = [(str(number), *_speaker_row(speaker)) for number, speaker in enumerate(people, 1)]
        print_rows(rows, ("dim", "green", "cyan", "dim"))
        for speaker in people:
            if found := suggested.get(speaker.name):
                note(
                    f"{speaker.name} sounds like {found.name} in {found.file} ({found.score:.2f}); "
                    f"to accept that, add --name {shlex.quote(f'{speaker.name}={found.name}')}"
                )
    else:
        note("Nobody speaks in this recording.")


def _speaker_row(speaker: "Speaker") -> tuple[str, ...]:
    voice, sample = speaker.voice, speaker.sample
    pitch = f"{voice.pitch:.0f} Hz, " if voice and voice.pitch else ""
    return (
        speaker.name,
        f"speaks {format_time(speaker.seconds)}",
        f"{pitch}{voice.pace:.0f} words/min" if voice else "",
        f"at {format_time(sample.start)}: {sample.text}",
    )
