def test_index_takes_a_transcript_and_gives_it_up(cli, indexed, truth, tmp_path):
    path = tmp_path / "t.txt"
    path.write_text("".join(f"Ada: {s['text']}\n" for s in truth["sentences"][:4]), "utf-16")
    outcome = cli("index", indexed, "--transcript", path)
    assert outcome.code == 0 and "is now t.txt, 29 words, 1 speaker" in outcome.err
    assert "t.txt has no words for the speech at 00:2" in outcome.err
    assert "Ada: Welcome" in cli("export", indexed, "-f", "txt").out
    assert cli("index", indexed, "--transcript", "auto").code == 0
    assert "Ada" not in cli("export", indexed, "-f", "txt").out


def test_a_bad_transcript_is_refused_before_anything_is_indexed(cli, talk, home):
    assert "cannot read the transcript" in cli("index", talk, "--transcript", "gone.srt").err
    assert "name a single file" in cli("index", talk.parent, "--transcript", "gone.srt").err
    assert "no subtitle track" in cli("index", talk, "--subtitle-track", "1").err
    assert not list(home.iterdir())
