"""Chapter titles, written by a language model from each chapter's most telling sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from longear import jobs
from longear.models.chat import ChatModel
from longear.search.document import Document
from longear.search.models import embedder
from longear.span import Span
from longear.text.wording import capital
from longear.thinkers.builtin import checks
from longear.thinkers.builtin.keywords import is_talk, keywords
from longear.thinkers.builtin.notes import noted
from longear.thinkers.builtin.prompting import complete, length, prompt, script
from longear.thinkers.builtin.selection import Selector

CLOSE = 0.3  # the least cosine with its chapter, for a title in other words
PROMPTS = ("title", "title_again")  # tried in turn
MOST_COMMAS = 1
READ_WORDS = 220
FEWEST_WORDS = 15  # Less speech than this is its own title.
MOST_TOKENS = 20
LONGEST = {"en": 8, "zh": 16}  # words or characters; of a longer title, one half is kept
BORROWED = 0.25  # the least share of a title's words that the chapter has too


@dataclass(frozen=True)
class Titler:
    document: Document
    model: ChatModel

    def __call__(self, spans: Sequence[Span], progress: jobs.Progress) -> list[str]:
        """Raises `ModelError` if the model cannot be had."""
        selector, titles = Selector(self.document), list[str]()
        for span in spans:
            progress("Writing titles", len(titles), len(spans))
            passage = script(selector.condensed(span, READ_WORDS), named=False)
            talk = is_talk(self.document.tracks, span) and length(passage) >= FEWEST_WORDS
            written = (self._written(name, passage) for name in PROMPTS if talk)
            fit = (
                title for title in written if title not in titles and _is_borne_out(title, passage)
            )
            titles.append(next(fit, None) or keywords(self.document, span))
        progress("Writing titles", len(spans), len(spans))
        return titles

    def _written(self, name: str, passage: str) -> str:
        """It is stored by passage, so a correction redoes only its own chapter's."""
        language = self.document.language
        request = prompt(name, language, passage=passage)

        def write() -> str:
            reply = complete(self.model, request, MOST_TOKENS, prompt("title_opening", language))
            title, *closed = re.split(r'["”]', reply.text)
            parts = [part.strip(" .。*") for part in re.split("[:：]", title)]
            whole = parts[:-1] if reply.cut_short and not closed else parts
            if len(whole) > 1 and length(title) > LONGEST[language]:
                vectors = embedder()([passage, *whole])
                whole = [whole[int((vectors[1:] @ vectors[0]).argmax())]]
            return capital(re.sub(r" Discussion$", "", ": ".join(whole)))

        return str(noted(self.document.notes, "title", (self.model.identity, request), write))


def _is_borne_out(title: str, passage: str) -> bool:
    """A title may use general words of its own, but a list of more than a few is mostly made up."""
    vectors = embedder()([title, passage])
    supported = checks.borrowed(title, passage) >= BORROWED or vectors[0] @ vectors[1] >= CLOSE
    return (
        supported
        and title.count(",") <= MOST_COMMAS
        and not checks.invented(title, passage, title_case=True)
    )
