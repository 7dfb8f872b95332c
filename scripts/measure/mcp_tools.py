"""Time each MCP tool on recordings that are already indexed, through the SDK's client.

    python scripts/measure/mcp_tools.py FILE...

Each file gets a server of its own. A tool's first call is timed apart from its later ones,
by the clock and by the server's processor time.
"""

import os
import sys
import time

import anyio
import numpy as np
import psutil
from mcp import Client, StdioServerParameters

from longear.library.indexing import index

QUERIES = ["a journey by sea", "someone laughs", "talk about money", "the second speaker's family"]
QUESTIONS = [f"When does the {nth} speaker begin?" for nth in ("first", "second", "last", "third")]


def calls(duration: float) -> dict[str, tuple[str, list[dict]]]:
    starts = [duration * share for share in (0.8, 0.2, 0.4, 0.6)]

    def spans(seconds: float) -> list[dict]:
        return [{"start": start, "end": start + seconds} for start in starts]

    return {
        "list_recordings": ("list_recordings", [{}] * 4),
        "timeline": ("timeline", [{}] * 4),
        "timeline, 10 min": ("timeline", spans(600)),
        "find": ("find", [{"query": query} for query in QUERIES]),
        "ask": ("ask", [{"question": question} for question in QUESTIONS]),
        "transcript, 10 min": ("transcript", spans(600)),
        "transcript, a page of all": ("transcript", [{}] * 4),
        "crop_audio, 30 s": ("crop_audio", spans(30)),
    }


def now() -> np.ndarray:
    """The clock, and the processor time of the server if it has started."""
    used = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return np.array([time.perf_counter(), used])


def shown(seconds: np.ndarray) -> str:
    return "{:6.3f} s ({:5.2f} s CPU)".format(*seconds)


async def measure(file: str) -> None:
    (report,) = index([file])
    arguments = ["-m", "longear", "mcp", file]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    began = now()
    async with Client(server) as client:
        print(f"{file}, {report.summary.duration:.0f} s: started in {shown(now() - began)}")
        for name, (tool, given) in calls(report.summary.duration).items():
            seconds = []
            for arguments in given:
                began = now()
                result = await client.call_tool(tool, arguments)
                seconds.append(now() - began)
                if result.is_error:
                    sys.exit(result.content[0].text)
            later = np.median(seconds[1:], axis=0)
            print(f"  {name:26} first {shown(seconds[0])}, later {shown(later)}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        anyio.run(measure, path)
