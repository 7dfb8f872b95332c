import json
import shutil
from dataclasses import replace
from functools import partial

import pytest
from reviewing import NAME, accept, add_questions, claim, make_set, reject
from typer.testing import CliRunner

from longear import audio
from longear.bench.sets import read_release
from longear.cli.app import app
from longear.data.anchors import layout, rebuild
from longear.data.anchors.manifest import Anchor, Step, fingerprint
from longear.data.folder import SetFolder
from longear.data.records import Provenance
from longear.data.review import Review
from longear.data.trajectories import write_trajectories
from longear.errors import AudioError, InputError
from longear.jobs.record_io import plain
from longear.span import Span

FERRY, DOG, BAKERY = "the ferry's departure", "a dog barking", "A speaker describes a bakery."
DENSE = ("A harbour wakes.", "Bread is baked.", "A siren passes.")
A, B = "reviewer-a", "reviewer-b"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "verified"


def rows(folder, pattern):
    lines = (line for file in folder.glob(pattern) for line in file.read_text().splitlines())
    return [json.loads(line) for line in lines]


def test_only_verified_labels_go_out_with_their_edits_and_names(review, out):
    for name in (A, B):
        accept(review, name, FERRY, start=1.5, text="the ferry leaves")
        accept(review, name, BAKERY)
    accept(review, A, DOG)
    reject(review, B, DOG)
    accept(review, A, "Bakers knead sourdough.")
    assert review.export(out, quorum=2).labels == {"TAG": 1, "TAC": 1}

    tag, tac = read_release(out).items
    assert (tag.span, tac.span, tac.label) == (Span(1.5, 5), Span(30, 39), BAKERY)
    assert "the ferry leaves" in tag.prompt
    assert [row["verified_by"] for row in rows(out, "task/*")] == [[A, B]] * 2
    makers = {label.task: label.provenance for label in SetFolder(out).labels()}
    assert makers["TAG"] == Provenance("person", f"{A}, {B}, editing rule tests")
    assert makers["TAC"] == Provenance("rule", "tests")
    assert SetFolder(out).annotation(NAME).speech == ()
    assert SetFolder(out).splits() == SetFolder(review.path).splits()
    record = json.loads((out / "review.json").read_text())
    assert (record["quorum"], record["agreement"]["overall"]["labels"]) == (2, 3)


def test_a_dense_row_waits_for_all_its_parts_and_drops_the_rejected(review, out):
    accept(review, A, DENSE[0])
    reject(review, A, DENSE[1])
    with pytest.raises(InputError, match="is ready for export"):
        review.export(out)
    accept(review, A, DENSE[2])
    reject(review, B, DENSE[2])
    assert review.status().kinds["DAC"]["ready"] == 0
    accept(review, "reviewer-c", DENSE[2], settling=True)
    review.export(out)
    (row,) = rows(out, "task/*")
    captions = json.loads(row["messages"][1]["content"])
    assert [caption["caption"] for caption in captions] == [DENSE[0], DENSE[2]]


def test_edited_entries_lose_what_no_longer_fits_them(review, out):
    accept(review, A, "Bakers knead sourdough.", text="Bakers need dough.", detail="female")
    accept(review, A, "a siren wailing", text="a car alarm")
    review.desk(A).accept(claim(review, DOG, "sound"))
    review.export(out)
    annotation = SetFolder(out).annotation(NAME)
    (sentence,) = annotation.speech
    assert (sentence.transcription, sentence.speaker_attr) == ("Bakers need dough.", "female")
    assert (sentence.words, sentence.verified_by) == ((), (A,))
    assert [event.label for event in annotation.tracks().sounds] == ["dog", "a car alarm"]


def test_what_edits_made_inconsistent_is_reported(review, out):
    accept(review, A, FERRY, text=DOG)
    accept(review, A, DOG)
    assert "same query" in review.export(out).notes[0]


def test_questions_go_out_with_the_answer_that_was_chosen(path, out):
    add_questions(path)
    review = Review(path)
    with pytest.raises(InputError, match="one of A, B"):
        accept(review, A, "What leaves?", detail="C")
    accept(review, A, "What leaves?", detail="B")
    accept(review, A, "Describe the harbour.", detail="A ferry leaves at dawn.")
    review.export(out)
    choice, rubric = read_release(out).items
    assert (choice.options[choice.label], rubric.label.reference) == (
        "A ferry",
        "A ferry leaves at dawn.",
    )
    assert read_release(out).audio_of(choice).is_file()


def test_a_chain_needs_every_step_and_can_be_rebuilt_from_the_export(path, out):
    steps, maker = (Step(6, 10, 12, 6, 10),), Provenance("rule", "tests")
    anchor = Anchor("loud", "audio/anchor/loud.flac", NAME, "louder", steps, "", "", 60, maker)
    samples = anchor.render(path, audio.read(SetFolder(path).audio(NAME)))
    (manifest := path / layout.MANIFEST).parent.mkdir(parents=True)
    manifest.write_text(json.dumps(plain(replace(anchor, samples_sha256=fingerprint(samples)))))
    chain = [
        layout.question_row(f"Q{n}", anchor.audio_path, 60, "EN", f"Step {n}?", Span(6, 10), maker)
        | layout.choice_fields(["yes", "no"], 0)
        for n in (1, 2, 3)
    ]
    (path / "metadata/chain").mkdir()
    (path / "metadata/chain/S.jsonl").write_text("\n".join(map(json.dumps, chain)))
    review = Review(path)
    with pytest.raises(AudioError, match="data rebuild"):
        review.audio("loud")
    rebuild(path)
    for step in (1, 2, 3):
        assert review.status().kinds["question"]["ready"] == 0
        accept(review, A, f"Step {step}?")
    review.export(out)
    release = read_release(out, ["chain"])
    release.audio_of(release.items[2]).unlink()
    assert rebuild(out).written == [anchor.audio_path]


def test_a_question_whose_times_are_no_numbers_is_noted_and_passed_over(tmp_path):
    add_questions(path := make_set(tmp_path / "other"))
    file = path / "metadata/accuracy/S.jsonl"
    file.write_text(file.read_text().replace("[1, 5]", "[NaN, 5]"))
    review = Review(path, ["question"])
    assert len(review.claims) == 1 and "S.jsonl:1" in review.contents.notes[0]


def test_an_export_replaces_nothing_and_leaves_nothing_half_done(review, path, out):
    accept(review, A, FERRY)
    with pytest.raises(InputError, match="not an empty folder"):
        review.export(path)
    (path / f"audio/{NAME}.wav").write_bytes(b"other audio")
    with pytest.raises(AudioError, match="not the audio that was labelled"):
        review.export(out)
    assert list(out.parent.iterdir()) == [path]


def test_trajectories_are_written_from_an_export_with_gaps(review, out):
    for text in (FERRY, BAKERY, DENSE[0]):
        accept(review, A, text)
    for text in DENSE[1:]:
        reject(review, A, text)
    review.export(out)
    write_trajectories(out)
    written = rows(out, "trajectories/*/*.jsonl")
    assert {row["task"] for row in written} == {"DAC", "TAC", "TAG", "timeline"}
    assert DENSE[0] in str(written) and DENSE[1] not in str(written)


def test_the_commands_need_no_browser(tmp_path, out):
    path = make_set(tmp_path / "set", duration=45)
    other = shutil.copytree(path, tmp_path / "laptop")
    accept(Review(path), A, FERRY)
    accept(Review(other), B, FERRY, start=2)

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    review = partial(run, "data", "review", path)

    (flagged,) = json.loads(review("--check", "--json"))["flagged"]
    assert (flagged["text"], flagged["flags"][0]["check"]) == (DENSE[2], "past-end")
    assert review("--merge", other) == "1 new verdict\n"
    assert review("--agreement").splitlines()[1].split()[:4] == ["TAG", "1", "0.750", "1.000"]
    assert json.loads(review("--export", out, "--quorum", 2, "--json"))["labels"] == {"TAG": 1}
    assert review("--kind", "tag").splitlines()[1].split() == ["TAG", "1", "0", "0", "0", "1", "1"]
    with pytest.raises(InputError, match="only one of"):
        review("--check", "--agreement")
    stats = run("data", "stats", out).splitlines()
    assert next(line for line in stats if "verified" in line).split()[-1] == "1"
    scored = run("bench", "run", out, "--baseline", "no-audio", "--out", tmp_path / "run")
    assert "mIoU" in scored
