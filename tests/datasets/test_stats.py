import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from annotations import set_of, wordless

from longear.data.records import Label, Provenance, by_rule
from longear.data.stats import stats, write_card
from longear.errors import InputError


def release(folder):
    """LAT-Bench's own fields and no others."""

    def write(name, *rows):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    def row(name, prompt, answer):
        turns = [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
        return {"messages": turns, "audios": [name]}

    dense = [
        {"start": a, "end": b, "caption": "x"} for a, b in (("0:00", "0:20"), ("0:30", "1:30"))
    ]
    write("meta/bench-EN-meta.jsonl", {"id": "a", "duration": 90}, {"id": "b", "duration": 1500})
    answers = (("a", "[00:05 - 00:10]"), ("b", "[01:00 - 02:00]"), ("a", "[01:10 - 01:20]"))
    write("task/bench-EN-TAG.jsonl", *(row(name, "q", answer) for name, answer in answers))
    write("task/bench-EN-TAC.jsonl", row("b", "Describe [12:00 - 13:00].", "x"))
    write("task/bench-EN-DAC.jsonl", row("a", "p", json.dumps(dense)))
    return folder


def test_table_3_and_figure_3_of_a_release(tmp_path):
    counted = stats(release(tmp_path))
    assert (counted.tasks["DAC-EN"].events, counted.tasks["DAC-EN"].event_seconds) == (2, 40)
    assert counted.tasks["TAG-EN"].positions == {"start": 2 / 3, "middle": 0, "end": 1 / 3}
    assert counted.tasks["TAC-EN"].positions["middle"] == 1
    lengths = {name: count for name, count in counted.durations["EN"].items() if count}
    assert lengths == {"0-5 min": 1, "20-30 min": 1}
    assert counted.makers == {"not stated": {"DAC": 1, "TAC": 1, "TAG": 3}}
    write_card(tmp_path, counted, tmp_path / "card.md")
    figure = ElementTree.parse(tmp_path / "card-figure.svg")
    assert {"EN: 2", "20-30", "S6"} <= set(figure.getroot().itertext())


@pytest.mark.parametrize(
    ("people", "claim"),
    [(0, "No row is marked as verified"), (1, "verified 1 of the rows"), (2, "Every row is human")],
)
def test_the_card_claims_only_the_verification_on_record(tmp_path, people, claim):
    makers = {"speakers": by_rule(), "speech": Provenance("model", "<b>|x")}
    folder = set_of(tmp_path, replace(wordless("a"), provenance=makers))
    labels = [Label(n, n + 1, "a", "TAG", f"q{n}", "EN", by_rule(3)) for n in range(2)]
    labels[:people] = (replace(label, verified_by=("tester",)) for label in labels[:people])
    folder.save_labels("a", labels)
    folder.publish()
    write_card(tmp_path, stats(tmp_path), tmp_path / "README.md")
    card = (tmp_path / "README.md").read_text("utf-8")
    assert claim in card and ("human-verified" in card) == (people == 2)
    assert "seed 3 | 2 |" in card and "flatter" in card and r"\<b\>\|x" in card


def test_a_card_replaces_a_card_but_nothing_that_someone_wrote(tmp_path):
    counted, card = stats(release(tmp_path)), tmp_path / "README.md"
    write_card(tmp_path, counted, card)
    write_card(tmp_path, counted, card)
    card.write_text("My notes")
    with pytest.raises(InputError, match="not a card to replace"):
        write_card(tmp_path, counted, card)
    assert card.read_text() == "My notes"
