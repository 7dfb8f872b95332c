"""Plain text, Markdown and Word, which share their paragraphs."""

import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from exporting import CHINESE, HEBREW, LONG, TRACKS, said
from markdown_it import MarkdownIt

import longear
from longear import export
from longear.errors import InputError
from longear.reasoning import Section
from longear.tracks.records import Tracks

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
SECTIONS = [Section(0, 22, "Batteries"), Section(22, 3700, "The rest")]
SUMMARY = [Section(2, 12, "The batteries died.")]


def plain_text(recording):
    return export.render(recording, "txt").strip().split("\n\n")


def word_part(recording, name="document", **options):
    with zipfile.ZipFile(io.BytesIO(export.encode(recording, "docx", **options))) as file:
        return ElementTree.fromstring(file.read(f"word/{name}.xml"))


def from_word(recording, **options):
    """Each paragraph's text, with its time in brackets, and whether it is a heading."""
    blocks = []
    for paragraph in word_part(recording, **options).iter(f"{W}p"):
        text = "".join("\t" if e.tag == f"{W}tab" else e.text or "" for e in paragraph.iter())
        style = paragraph.find(f"{W}pPr/{W}pStyle").get(f"{W}val")
        blocks.append((re.sub(r"^(.*)\t", r"[\1] ", text), style in ("Title", "Heading1")))
    return blocks


def from_markdown(recording, **options):
    reader = MarkdownIt("commonmark").enable(["strikethrough", "table"])
    tokens = reader.parse(export.render(recording, "md", **options))
    blocks = []
    for opening, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "inline":
            assert {child.type for child in token.children} <= {
                "text",
                "strong_open",
                "strong_close",
            }
            text = "".join(child.content for child in token.children)
            blocks.append((text, opening.type == "heading_open"))
    return blocks


documents = pytest.mark.parametrize("read", [from_word, from_markdown])


def test_plain_text_has_a_paragraph_for_each_turn_and_sound(holding):
    assert plain_text(holding()) == [
        "[00:01] A: Hello there.",
        f"[00:02] B: {LONG}",
        "[00:05] [cough]",
        "[00:15] [dog]",
        "[00:16] [knock]",
        '[00:23] B: She said "stop".',
        "[00:30] [music]",
        "[59:59] A: Across the hour we go.",
    ]


def test_a_pause_never_ends_a_paragraph_in_mid_sentence(holding):
    speech = said("Good. Did", 1), said("you", 6), said("see Dr.", 20), said("Patel?", 35)
    assert plain_text(holding(Tracks(40, speech))) == ["[00:01] A: Good. Did you see Dr. Patel?"]


@pytest.mark.parametrize(("sentence", "longest"), [(LONG, 72), (LONG.rstrip("."), 132)])
def test_a_monologue_is_divided_even_if_it_has_no_full_stops(holding, sentence, longest):
    speech = tuple(said(sentence, 11 * n) for n in range(30))
    sentences = [text.count("During") for text in plain_text(holding(Tracks(400, speech)))]
    assert sum(sentences) == 30 and longest - 11 <= 11 * max(sentences) <= longest


def test_sounds_are_named_in_chinese_beside_chinese_speech(holding):
    recording = holding(replace(TRACKS, speech=(said(CHINESE, 40, language="zh"),)))
    assert "[咳嗽" in export.render(recording, "txt")


@documents
def test_a_document_has_the_summary_and_the_same_paragraphs_under_headings(holding, read):
    recording = holding(sections=SECTIONS, summary=SUMMARY)
    blocks = read(recording)
    assert [text for text, heading in blocks if heading] == [
        "my talk",
        "Summary",
        "[00:00] Batteries",
        "[00:22] The rest",
    ]
    body = [text for text, heading in blocks if not heading]
    assert body == ["[00:02] The batteries died.", *plain_text(recording)]
    assert blocks[-4][0] == "[00:22] The rest"
    assert read(recording, summary=False) == [blocks[0], *blocks[3:]]


@documents
def test_a_heading_waits_for_the_end_of_a_sentence(holding, read):
    speech = said("It began", 19), said("in May.", 23), said("Then it rained.", 24)
    blocks = read(holding(Tracks(3700, speech), sections=SECTIONS))
    assert [text for text, _ in blocks[2:]] == [
        "[00:19] A: It began in May.",
        "[00:22] The rest",
        "[00:24] A: Then it rained.",
    ]


@documents
def test_text_stays_text_in_a_document(holding, read):
    text = r"*a* _b_ `c` <img src=x> [d](e) ![f](g) ~~h~~ &amp; AT&T \ | #"
    tracks = Tracks(9, (said(text + " bell\x07", 1, "**Eve** <b>"),))
    blocks = read(holding(tracks, "# _x_.wav", [Section(0, 9, text)]))
    assert [text for text, _ in blocks] == [
        "# _x_",
        f"[00:00] {text}",
        f"[00:01] **Eve** <b>: {text} bell?",
    ]


def test_word_is_told_the_direction_of_right_to_left_text(holding):
    speech = said(HEBREW, 1, language="he"), said("In English.", 9, "B")
    *_, hebrew, english = word_part(holding(Tracks(3700, speech), sections=SECTIONS[:1])).iter(
        f"{W}p"
    )
    assert hebrew.find(f".//{W}bidi") is not None and english.find(f".//{W}bidi") is None
    marked = [run for run in hebrew.iter(f"{W}r") if run.find(f".//{W}rtl") is not None]
    assert "".join(run.findtext(f"{W}t") for run in marked) == ": " + HEBREW.replace("Red Hat", "")


def test_every_style_that_a_word_document_uses_is_defined(holding):
    recording = holding(sections=SECTIONS, summary=SUMMARY)
    used = {e.get(f"{W}val") for e in word_part(recording).iter() if e.tag.endswith("Style")}
    assert {"Speech", "Time"} < used
    assert used <= {style.get(f"{W}styleId") for style in word_part(recording, "styles")}


def test_without_any_language_model_a_document_still_has_a_summary(indexed, monkeypatch, tmp_path):
    monkeypatch.setenv("LONGEAR_READER", str(tmp_path / "absent"))
    recording = longear.open(indexed)
    blocks = from_markdown(recording)
    assert blocks[1] == ("Summary", True) and not blocks[2][1]
    assert sum(heading for _, heading in blocks) == 2 + len(recording.timeline())


def test_a_word_document_is_not_printed(holding):
    with pytest.raises(InputError, match="write it to a file with --output"):
        export.render(holding(), "docx")


def test_a_summary_that_names_speakers_is_left_out_with_them(holding):
    name, warnings = holding().speakers[0].name, []
    recording = holding(sections=SECTIONS, summary=[replace(SUMMARY[0], text=f"{name}: “No.”")])
    assert f"{name}:" not in export.render(recording, "md", speakers=False, warn=warnings.append)
    assert "summary names the speakers" in warnings[0]
