"""One dialogue, as many programs save it."""

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.errors import InputError
from longear.text.dialogue import speech_of
from longear.text.transcripts import read_transcript

FIRST, SECOND = "The café opens at 10:30, doesn’t it?", "Listen: it’s fish & chips (or so)."
TURNS = [("Zoë", FIRST), ("Dr. van Dyk", SECOND)]
SRT = f"""1
00:00:01,000 --> 00:00:03,000
Zoë: <i>The café opens</i>
at 10:30, doesn’t it?

2
00:00:03,000 --> 00:00:04,000
[door slams] ♪

3
00:00:04,000 --> 00:00:06,500 X1:40
{{\\an8}}- Dr. van Dyk (laughing): {SECOND}
"""
FORMS = {
    "a.srt": SRT,
    "doubled.srt": SRT.replace("\n", "\r\r\n"),
    "dense.srt": SRT.replace("\n\n", "\n"),
    "srt.txt": SRT,
    "teams.vtt": f"""WEBVTT - a title

STYLE
::cue {{ color: red }}

a1b2/3-0
00:01.000 --> 00:03.000 align:start
<v Zoë>{FIRST}</v>

NOTE checked
by hand

a1b2/4-0
00:04.000 --> 00:06.500
<v.loud Dr. van Dyk>Listen: <00:05.000><c>it’s</c> fish &amp; chips (or so).
""",
    "lines.txt": f"Zoë: {FIRST}\nDr. van Dyk: {SECOND} (laughs)",
    "wrapped.txt": f"Zoë:\n\tThe café opens at\n10:30, doesn’t it?\n\n\n\nDr. van Dyk :\n{SECOND}",
    "ours.txt": f"[00:01] Zoë: {FIRST}\n\n[00:03] [door]\n\n[00:04] Dr. van Dyk: {SECOND}",
    "bare.txt": f"00:00:01 Zoë: {FIRST}\n00:00:04 - Dr. van Dyk: {SECOND}",
    "meeting.txt": f"Zoë  0:01\n{FIRST}\n\nDr. van Dyk  0:04\n{SECOND}",
    "service.txt": f"Zoë (00:01):\n{FIRST}\n\nDr. van Dyk (00:04):\n{SECOND} [inaudible 00:06]",
    "notes.md": f"# Lunch\n\n**Zoë:** {FIRST}\n\n**Dr. van Dyk**: _{SECOND}_",
}


def is_heard(phrase):
    return phrase in f"{FIRST} {SECOND}".replace("Listen:", "Listen")


def turns(path):
    said = []
    for line in speech_of(read_transcript(path), is_heard):
        if said and said[-1][0] == line.speaker:
            said[-1] = (line.speaker, f"{said[-1][1]} {line.text}")
        else:
            said.append((line.speaker, line.text))
    return said


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding, "ignore"))
    return folder / name


@pytest.mark.parametrize("name", FORMS)
def test_every_layout_gives_the_same_turns(tmp_path, name):
    assert turns(saved(tmp_path, name, FORMS[name])) == TURNS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_every_encoding_gives_the_same_turns(tmp_path, encoding, ending):
    assert turns(saved(tmp_path, "a.srt", SRT.replace("\n", ending), encoding)) == TURNS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë’s café, by Duë Lüré-Geçnädî", "utf-8"),
        ("Dzień dobry, dziękuję bardzo za zaproszenie, cieszę się, że mogę tu być.", "cp1250"),
    ],
)
def test_accents_are_not_misread(tmp_path, text, encoding):
    assert turns(saved(tmp_path, "a.txt", text, encoding)) == [(None, text)]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_labels_are_names(tmp_path, encoding):
    text = "主持人：你好，欢迎来到我们的节目。\n李雷：（笑）谢谢大家。\n"
    assert turns(saved(tmp_path, "a.txt", text, encoding)) == [
        ("主持人", "你好，欢迎来到我们的节目。"),
        ("李雷", "谢谢大家。"),
    ]


def test_a_word_document_is_read_without_its_headings(tmp_path):
    document = docx.Document()
    document.add_heading("Lunch")
    document.add_paragraph(f"Zoë:\t{FIRST}")
    name, said = document.add_table(1, 2).rows[0].cells
    name.text, said.text = "Dr. van Dyk:", SECOND
    document.save(tmp_path / "a.docx")
    assert turns(tmp_path / "a.docx") == TURNS


def test_a_cue_s_lines_share_its_time(tmp_path):
    first, second, *_ = read_transcript(saved(tmp_path, "a.srt", SRT))
    assert [first.span.start, second.span.start, second.span.end] == pytest.approx([1, 1.95, 3])


def test_a_dash_ends_the_named_speaker_s_turn(tmp_path):
    text = "00:01,0 --> 00:02,0\nZoë: Ready?\n\n00:02,0 --> 00:03,0\nNow?\n- 42\n"
    assert turns(saved(tmp_path, "a.srt", text)) == [("Zoë", "Ready? Now?"), (None, "42")]


def test_captions_that_scroll_are_read_once(tmp_path):
    cues = ["one <c>two</c>", "one two", "one two\nthree", "three", "three\nfour"]
    text = "".join(f"00:0{n}.0 --> 00:0{n + 1}.0\n{cue}\n\n" for n, cue in enumerate(cues))
    assert turns(saved(tmp_path, "a.vtt", text)) == [(None, "one two three four")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"%PDF-1.7", "save it as .srt"),
        ("a.docx", b"words", "as a Word document"),
        ("a.srt", b"words", "no cue with times"),
        ("a.txt", bytes(range(256)) * 9, "save it as UTF-8"),
    ],
    ids=["another format", "not Word", "no cues", "not text"],
)
def test_a_file_that_is_no_transcript_is_refused(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_transcript(tmp_path / name)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.sampled_from([*SRT.split(" "), *"\n:<>([-1", "0:9.0 --> 0:1.0\n", "<v >"])))
def test_any_text_gives_lines_with_letters(tmp_path_factory, parts):
    path = saved(tmp_path_factory.getbasetemp(), "any.txt", " ".join(parts))
    assert all(any(map(str.isalnum, text)) for _, text in turns(path))
