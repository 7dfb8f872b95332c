import json
import random
import re
import resource
import runpy
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import processes
import pytest
import talks
from reviewing import accept
from talks import contents, rows_in

from longear import audio
from longear.audio.operators import KINDS, time_map
from longear.bench.sets import read_release
from longear.data.anchors import rebuild, write_anchors
from longear.data.anchors.chains import draw_chain
from longear.data.anchors.layout import MANIFEST, choice_fields
from longear.data.anchors.sites import LEGIBLE, SiteSampler, Transcript
from longear.data.folder import SetFolder
from longear.data.records import Sound
from longear.data.review import Review
from longear.errors import InputError
from longear.span import format_time

RULES = runpy.run_path(str(Path(__file__).parents[2] / "scripts/measure/blind_rules.py"))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = SetFolder.create(tmp_path_factory.mktemp("set"))
    talks.add(folder, talks.talk("talk", 180), "test")
    talks.add(folder, talks.talk("brief", 20), "test")
    written = write_anchors(folder.path)
    assert [note.split(":")[0] for note in written.notes] == ["brief"]
    return folder


@pytest.fixture
def copy(made, tmp_path):
    return shutil.copytree(made.path, tmp_path / "copy")


@pytest.fixture(scope="module")
def drawn():
    """Chains with their transcripts, in both languages."""
    scripts = [(Transcript(talks.talk(code, 400, code)), code) for code in ("EN", "CN")]
    chains = []
    for seed in range(1400):
        (transcript, language), kind = scripts[seed % 2], KINDS[seed % 7]
        seconds = 3.0 if kind == "sound" else None
        sampler = SiteSampler(transcript, kind, np.ones(1), seconds, random.Random(seed))
        chains.append((transcript, draw_chain(sampler, language, "a bell")))
    return chains


def as_rows(drawn):
    return [
        [{"question": s.question} | choice_fields(s.options, s.right) for s in chain.links]
        for _, chain in drawn
    ]


def leaks(chains):
    """The rules that beat chance at some step by four standard errors."""
    limit = RULES["STEP_CHANCE"] + 4 * (0.25 * 0.75 / len(chains)) ** 0.5
    return {
        name for name, right in RULES["verdicts"](chains).items() if right.mean(0).max() > limit
    }


def test_rules_that_never_listen_stay_at_chance(drawn):
    assert leaks(as_rows(drawn)) == set()


def test_chains_are_worded_in_many_ways(drawn):
    silences = [chain for _, chain in drawn[::2] if chain.edits[0].kind == "silence"]
    for links in zip(*(chain.links for chain in silences), strict=True):
        assert len({link.question.replace("second", "first") for link in links}) == 9


def test_those_rules_find_options_that_are_made_from_the_right_one(drawn):
    chains = as_rows(drawn[:200])
    for chain in chains:
        options = [f"2 at 01:{second}" for second in (10, 30, 50)] + ["3 at 01:30"]
        order = random.Random(chain[1]["options"][0]).sample(options, 4)
        chain[0] |= choice_fields(order, order.index("2 at 01:30"))
    assert {"most: central time", "most: shared time", "trained on all of these"} <= leaks(chains)


def test_each_right_option_is_the_only_true_one(drawn):
    for transcript, chain in drawn:
        place, there, onward = chain.links
        edits, said = chain.edits, {s.transcription: s for s in transcript.speech}
        edit = edits["second" in place.question or "第二" in place.question]
        time = format_time(time_map(edits, transcript.whole.end)(edit.start))
        numbers = (set(re.findall(r"\d+(?::\d\d)?", option)) for option in place.options)
        true = [stated == {time, str(len(edits))} for stated in numbers]
        assert true == [number == place.right for number in range(4)]

        quotes = [said[option] for option in there.options]
        if edit.kind in LEGIBLE:
            true = [quote.overlap(edit) > quote.duration / 2 for quote in quotes]
        else:
            true = [0 <= edit.start - quote.end < 1 for quote in quotes]
        assert true == [number == there.right for number in range(4)]

        later = [said[option] for option in onward.options if said[option].end > edit.start]
        first = min(later, key=lambda sentence: sentence.start)
        assert first.transcription == onward.options[onward.right]
        assert not any(other.overlap(first) for other in edits)
        assert not any(other.overlap(quotes[there.right]) for other in edits if other != edit)


def test_options_quote_the_transcript_as_review_has_left_it(copy):
    def options():
        return [o[3:] for row in rows_in(copy / "metadata/chain/S.jsonl") for o in row["options"]]

    misheard = options()[4]
    accept(Review(copy), "tester", misheard, text=f"{misheard} Indeed.")
    write_anchors(copy)
    assert f"{misheard} Indeed." in options() and misheard not in options()


def test_the_audio_changes_only_where_the_manifest_says(made):
    source, anchors = audio.read(made.audio("talk")), rows_in(made.path / MANIFEST)
    assert sorted(anchor["edit"] for anchor in anchors) == sorted(KINDS)
    for anchor in anchors:
        samples, old, new = audio.read(made.path / anchor["audio_path"]), 0, 0
        assert len(samples) == round(anchor["duration"] * audio.RATE)
        assert np.mean(abs(samples) > 0.999) < 1e-4
        gain = abs(samples[: audio.RATE * 3]).max() / abs(source[: audio.RATE * 3]).max()
        for step in anchor["edits"]:
            start, end, landed, left = (
                round(step[edge] * audio.RATE)
                for edge in ("start", "end", "edited_start", "edited_end")
            )
            assert np.allclose(samples[new:landed], gain * source[old:start], atol=1e-3)
            length = min(end - start, left - landed)
            assert not np.allclose(
                samples[landed:][:length], gain * source[start:][:length], atol=0.01
            )
            old, new = end, left
        assert np.allclose(samples[new:], gain * source[old:], atol=1e-3)


def test_questions_give_times_on_the_edited_clock_and_the_bench_scores_them(made, tmp_path):
    anchors = {anchor["media_id"]: anchor for anchor in rows_in(made.path / MANIFEST)}
    rows = rows_in(made.path / "metadata/chain/S.jsonl")
    for row in rows[::3]:
        step = anchors[row["media_id"]]["edits"]["second" in row["question"]]
        right = row["options"]["ABCD".index(row["correct_option"])]
        assert format_time(step["edited_start"]) in right
    release = read_release(made.path, ["chain"], "EN", split="test")
    assert len(release.items) == 21 and all(release.audio_of(item) for item in release.items)
    answers = tmp_path / "answers.jsonl"
    given = ({"qa_id": r["qa_id"], "answer": r["correct_option"] * (r["step"] != 3)} for r in rows)
    answers.write_text("\n".join(map(json.dumps, given)))
    scored = processes.run("bench", "score", answers, "--task", "chain", "--set", made.path)
    assert "66.7" in scored.stdout


def test_the_manifest_rebuilds_the_same_samples(made, copy):
    shutil.rmtree(copy / "audio/anchor")
    assert len(json.loads(processes.run("data", "rebuild", copy, "--json").stdout)["written"]) == 7
    for anchor in rows_in(copy / MANIFEST):
        path = anchor["audio_path"]
        assert np.array_equal(audio.read(copy / path), audio.read(made.path / path))


def test_a_rebuild_that_would_differ_or_leave_the_set_is_refused(copy):
    shutil.rmtree(copy / "audio/anchor")
    first, second, *_ = rows_in(copy / MANIFEST)
    first["edits"][0]["start"] += 0.5
    lines = [json.dumps(first), json.dumps(second | {"audio_path": "../out.flac"}), "{}"]
    (copy / MANIFEST).write_text("\n".join(lines))
    outcome = rebuild(copy)
    assert not outcome.written and not list(copy.parent.glob("*.flac"))
    assert all(map(str.__contains__, outcome.notes, [":3:", "samples differ", "mend the manifest"]))


def test_a_second_run_mends_what_is_missing_and_another_seed_replaces_all(made, copy):
    kept, lost, *_ = sorted(copy.glob("audio/anchor/*"))
    lost.unlink()
    file = kept.stat().st_ino
    write_anchors(copy)
    assert contents(copy) == contents(made.path) and kept.stat().st_ino == file
    write_anchors(copy, ["silence"], seed=1)
    assert [path.stem for path in copy.glob("audio/anchor/*")] == [
        anchor["media_id"] for anchor in rows_in(copy / MANIFEST)
    ]


def test_a_judged_chain_is_replaced_only_by_force(copy):
    review = Review(copy, ["question"])
    claim = next(iter(review.claims.values()))
    review.desk("tester").accept(claim)
    write_anchors(copy)
    with pytest.raises(InputError, match=r"replace 1 of the questions .* --force"):
        write_anchors(copy, ["silence"], seed=1)
    assert Review(copy).judged() == [claim] and review.contents.audio(claim.media).is_file()
    write_anchors(copy, ["silence"], seed=2, force=True)
    assert not Review(copy).judged() and len(list(copy.glob("audio/anchor/*"))) == 1


def test_a_sound_that_is_there_already_is_not_planted(tmp_path):
    folder = SetFolder.create(tmp_path)
    talks.add(folder, replace(talks.talk("talk", 180), sound=(Sound(1, 2, "a siren", "siren"),)))
    with pytest.raises(InputError, match="in the recording already"):
        write_anchors(tmp_path, ["sound"], labels=["siren"])
    write_anchors(tmp_path, ["sound"], 2, labels=["siren", "knock"])
    assert all("knock" in row["question"] for row in rows_in(tmp_path / "metadata/chain/S.jsonl"))


def test_a_recording_that_is_dealt_again_takes_its_sounds_from_its_new_split(copy):
    folder = SetFolder(copy)

    def clips(talk, brief):
        folder.set_splits({"talk": talk, "brief": brief})
        write_anchors(copy, ["sound"], 2)
        return {anchor["credit"] for anchor in rows_in(copy / MANIFEST)}

    assert not clips("train", "test") & clips("test", "train")


def test_an_anchor_that_is_gone_and_cannot_be_made_again_counts_as_a_failure(copy):
    next(copy.glob("audio/anchor/*")).unlink()
    (copy / "audio/talk.wav").unlink()
    written = write_anchors(copy)
    assert written.failed == 1 and "is missing" in written.notes[-1]


def test_audio_that_has_changed_since_it_was_annotated_is_not_edited(made, copy):
    audio.write(np.roll(audio.read(made.audio("talk")), 9999), copy / "audio/talk.wav")
    before = contents(copy)
    with pytest.raises(InputError, match="not the audio that was annotated"):
        write_anchors(copy, ["silence"])
    assert contents(copy) == before


def test_a_full_disk_is_one_error_and_leaves_the_set_as_it_was(made, copy):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    outcome = processes.run("data", "anchors", copy, "--kinds", "silence", preexec_fn=limit)
    assert "cannot write" in processes.refused(outcome)
    assert contents(copy) == contents(made.path)


def test_two_writers_at_once_give_what_one_gives(made, copy):
    for part in ("audio/anchor", "metadata", ".parts"):
        shutil.rmtree(copy / part)
    other = processes.start("data", "anchors", copy)
    processes.until(lambda: list(copy.glob("audio/anchor/[!.]*")), other)
    write_anchors(copy, workers=2)
    assert processes.finish(other).returncode == 0
    assert contents(copy) == contents(made.path)
