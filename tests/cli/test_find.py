"""What `longear find` prints besides a match's words."""


def test_each_turn_is_printed_under_its_own_speaker(cli, indexed):
    lines = cli("find", indexed, "the honey harvest", "--limit", 1).out.splitlines()
    assert "Speaker 1" in next(line for line in lines if "How much honey" in line)
    assert "Speaker 2" in next(line for line in lines if "jars" in line)


def test_a_cut_list_says_how_many_there_are(cli, indexed):
    count = len(cli("find", indexed, "honey", "--json").json)
    assert f"There are {count} in all" in cli("find", indexed, "honey", "--limit", 1).err


def test_a_near_miss_has_no_score_to_mistake_for_a_match(cli, indexed):
    outcome = cli("find", indexed, '"trip across Norwich"')
    assert "near miss" in outcome.out and "not in the transcript" in outcome.err


def test_a_sound_that_cannot_be_detected_is_not_said_to_be_absent(cli, indexed):
    outcome = cli("find", indexed, "a scream")
    assert "cannot detect a scream" in outcome.err and "Not found" not in outcome.err
