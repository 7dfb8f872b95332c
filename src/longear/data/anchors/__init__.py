"""AudioSpan's two paths: chains about planted edits, and questions about native content."""

from longear.data.anchors.generation import rebuild, write_anchors
from longear.data.anchors.native import write_questions

__all__ = ["rebuild", "write_anchors", "write_questions"]
