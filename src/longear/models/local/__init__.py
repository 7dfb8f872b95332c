"""Language models that run in this process, on ONNX Runtime."""

import os
from functools import cache

from longear.models.local.chat import LocalModel

READER = "google/flan-t5-large"
WRITER = "ibm-granite/granite-4.0-350m"


def reader() -> LocalModel | None:
    """Answers, checks and summarises, in English."""
    return _chosen(os.environ.get("LONGEAR_READER") or READER)


def writer() -> LocalModel | None:
    """Writes titles, and reads the languages that the reader does not know."""
    return _chosen(os.environ.get("LONGEAR_WRITER") or WRITER)


@cache
def _chosen(name: str) -> LocalModel | None:
    return None if name.lower() == "none" else LocalModel(name)
