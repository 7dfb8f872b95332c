"""The transcript as plain text and as Markdown."""

import re
from collections.abc import Callable

from longear.export.paragraphs import Article, Paragraph, paragraphs
from longear.export.view import View
from longear.export.wording import embedded_right_to_left, is_right_to_left

# What can start markup within a line, in CommonMark and in GitHub's additions to it.
_MARKUP = re.compile(r"[\\`*_<>#|~$]|\](?=\()|&(?=#?\w+;)")


def text(view: View) -> str:
    """Paragraphs that begin with their time and speaker, and the sounds between them."""
    return "\n".join(f"{_line(paragraph, '{}: ', str)}\n" for paragraph in paragraphs(view))


def markdown(view: View) -> str:
    """The summary, and then the paragraphs under their chapters' headings."""

    def line(paragraph: Paragraph) -> str:
        return _line(paragraph, "**{}:** ", _escaped)

    article = Article.of(view)
    blocks = [f"# {_escaped(article.title)}"]
    if article.summary:
        points = "\n".join(f"- {line(point)}" for point in article.summary)
        blocks += [f"## {article.summary_heading}", points]
    for heading, body in article.chapters:
        blocks += [f"## {line(heading)}", *map(line, body)]
    return "\n\n".join(blocks) + "\n"


def _line(paragraph: Paragraph, label: str, escaped: Callable[[str], str]) -> str:
    said = escaped(paragraph.text)
    speaker = label.format(escaped(paragraph.speaker)) if paragraph.speaker else ""
    if is_right_to_left(said):
        said = embedded_right_to_left(said)
    return f"[{paragraph.time}] {speaker}{said}"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
