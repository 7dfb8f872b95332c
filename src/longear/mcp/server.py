"""The tools as the protocol shows them: their arguments, their progress and their errors."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from anyio import from_thread
from mcp.server.mcpserver import Audio, Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from longear.errors import LongearError
from longear.mcp.tools import LONGEST_CROP, Time, Tools
from longear.mcp.waiting import Tell

_DESCRIPTIONS = Path(__file__).with_name("descriptions.toml")
_LONGEST_NAME = 4096  # characters, as for a path
_LONGEST_ERROR = 1000  # characters
_TIME = 'Seconds, or a time as the tools give it, such as "12:30" or "1:02:03.5".'

Name = Annotated[
    str | None,
    Field(
        description="A name from list_recordings. Not needed if there is only one.",
        max_length=_LONGEST_NAME,
    ),
]
Scope = Annotated[
    str | None,
    Field(
        description="A name from list_recordings. Leave out to search all.",
        max_length=_LONGEST_NAME,
    ),
]
Edge = Annotated[Time, Field(description=_TIME)]
Start = Annotated[Time | None, Field(description=f"{_TIME} By default, the beginning.")]
End = Annotated[Time | None, Field(description=f"{_TIME} By default, the recording's end.")]
Offset = Annotated[int, Field(description="For the next page, as the last one said.", ge=0)]
Part = Annotated[str, Field(description="Only names that hold this text.")]
Choices = Annotated[list[str] | None, Field(description="For a multiple-choice question.")]
WordTimes = Annotated[bool, Field(description="Put each word's start before it.")]


def create_server(path: Path, **options: Any) -> MCPServer[Any]:
    """A server for the file or folder at `path`. `options` are those of `longear.open`."""
    tools = Tools(path, **options)

    def list_recordings(context: Context, containing: Part = "", offset: Offset = 0) -> str:
        with _call(context):
            return tools.list_recordings(containing, offset)

    def timeline(
        context: Context,
        recording: Name = None,
        start: Start = None,
        end: End = None,
        offset: Offset = 0,
    ) -> str:
        with _call(context) as tell:
            return tools.timeline(recording, start, end, offset, tell)

    def summary(context: Context, recording: Name = None, offset: Offset = 0) -> str:
        with _call(context) as tell:
            return tools.summary(recording, offset, tell)

    def find(context: Context, query: str, recording: Scope = None, offset: Offset = 0) -> str:
        with _call(context) as tell:
            return tools.find(query, recording, offset, tell)

    def ask(
        context: Context, question: str, recording: Scope = None, options: Choices = None
    ) -> str:
        with _call(context) as tell:
            return tools.ask(question, recording, options or (), tell)

    def transcript(
        context: Context,
        recording: Name = None,
        start: Start = None,
        end: End = None,
        word_times: WordTimes = False,
        offset: Offset = 0,
    ) -> str:
        with _call(context) as tell:
            return tools.transcript(recording, start, end, word_times, offset, tell)

    def crop_audio(
        context: Context, start: Edge, end: Edge, recording: Name = None
    ) -> list[Audio | str]:
        with _call(context) as tell:
            mp3, text = tools.crop_audio(recording, start, end, tell)
        return [Audio(data=mp3, format="mpeg"), text]

    words = tomllib.loads(_DESCRIPTIONS.read_text("utf-8"))
    server: MCPServer[Any] = MCPServer(
        "longear",
        instructions=words["instructions"],
        version=version("longear"),
        log_level="WARNING",
    )
    for tool in (list_recordings, timeline, summary, find, ask, transcript, crop_audio):
        server.add_tool(
            tool,
            description=words["tools"][tool.__name__].format(longest=LONGEST_CROP),
            annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
            structured_output=False,  # The same text a second time would only cost tokens.
        )
    return server


@contextmanager
def _call(context: Context) -> Iterator[Tell]:
    """One call, which the SDK runs in a thread of its own."""
    told = 0.0

    def tell(share: float, stage: str) -> None:
        nonlocal told
        from_thread.check_cancelled()
        # The protocol wants every report larger than the last, though each stage starts at zero.
        told = max(told + (100 - told) / 1000, 99 * share)
        from_thread.run(context.report_progress, told, 100, _as_text(stage))

    try:
        yield tell
    except LongearError as error:  # The SDK hides the message of any other kind.
        raise ToolError(_as_text(str(error))) from error


def _as_text(message: str) -> str:
    """Short, and without the bytes that a file's name may hold and JSON may not."""
    if len(message) > _LONGEST_ERROR:  # It may quote an argument, and its fix comes last.
        message = f"{message[: _LONGEST_ERROR // 2]}…{message[-_LONGEST_ERROR // 2 :]}"
    return message.encode(errors="backslashreplace").decode()
