"""How corrections made to one model's transcript fall on another's.

    python scripts/measure/carried_corrections.py OLD_HOME NEW_HOME AUDIO... [--show]

Both data folders must hold the recordings. Each word and each sentence of the old transcript is
replaced in turn, and the correction is replayed over the new one. What it should replace comes
from aligning the two whole transcripts by spelling: a place counts if its own first and last words,
or else the words beside it, are paired. Then every speaker is named, and the names are replayed.
"""

import argparse
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

from longear.recording import corrections
from longear.span import hull
from longear.store import Index
from longear.store.corrections import corrected
from longear.store.corrections.anchors import bare
from longear.store.speakers import speakers_in


def words_of(tracks):
    return [word for utterance in tracks.speech for word in utterance.words]


def paired(old, new):
    spelled = ([bare(word.text) for word in words] for words in (old, new))
    blocks = SequenceMatcher(None, *spelled, autojunk=False).get_matching_blocks()
    pairs = ((a + n, b + n) for a, b, size in blocks for n in range(size))
    return {a: b for a, b in pairs if old[a].gap(new[b]) < 1}


def expected(pairs, first, stop):
    """The range of new words, or None where the alignment does not settle it."""
    begin = pairs[first] if first in pairs else pairs.get(first - 1, -2) + 1
    end = pairs[stop - 1] + 1 if stop - 1 in pairs else pairs.get(stop, -1)
    unpaired = not any(n in pairs for n in range(first, stop))
    sure = (first in pairs and stop - 1 in pairs) or (unpaired and end - begin == stop - first)
    return (begin, end) if sure and 0 <= begin < end else None


def text_outcomes(before, after, show):
    old, new = words_of(before), words_of(after)
    pairs = paired(old, new)
    sentences = pairwise(accumulate((len(u.words) for u in before.speech), initial=0))
    places = {"word": pairwise(range(len(old) + 1)), "sentence": sentences}
    for kind, ranges in places.items():
        for first, stop in ranges:
            span = hull(old[first:stop])
            if not ((wanted := expected(pairs, first, stop)) and span.duration):
                continue
            draft = corrections.text(before, span, " ".join(["XX"] * (stop - first)))
            near = after.within(span.pad(5))
            got = "".join(word.text for word in words_of(corrected(near, draft[1])))
            kept = {*words_of(near)}
            head, tail = (
                "".join(word.text for word in side if word in kept)
                for side in (new[: wanted[0]], new[wanted[1] :])
            )
            right = got == (want := head + "XX" * (stop - first) + tail)
            if show and not right:
                print(f"{span.clock(1)}\n  wanted {want}\n  got    {got}")
            yield f"{kind}, heard {'alike' if first in pairs else 'otherwise'}", right


def name_outcomes(before, after, show):
    """A name should fall on the new speaker who has most of its speech, and on nobody else."""
    for speaker in speakers_in(before):
        own = [u for u in before.speech if u.speaker == speaker.name]
        shared = Counter()
        for utterance in after.speech:
            shared[utterance.speaker] += sum(map(utterance.overlap, own))
        named = corrected(after, corrections.naming(before, speaker.name, "Ada")[1]).speech
        taken = [(u.speaker, n.speaker == "Ada") for u, n in zip(after.speech, named, strict=True)]
        whole = all(has == (label == shared.most_common(1)[0][0]) for label, has in taken)
        if show and not whole:
            print("  ", speaker.name, dict(shared), Counter(taken))
        yield "name, on some speech", any(has for _, has in taken)
        yield "name, on one whole speaker", whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs=2, type=Path)
    parser.add_argument("audio", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print each failure")
    arguments = parser.parse_args()
    indexes, right, tried = [*map(Index, arguments.homes)], Counter(), Counter()
    for path in arguments.audio:
        before, after = (index.entry(path).tracks() for index in indexes)
        for outcomes in (text_outcomes, name_outcomes):
            for kind, outcome in outcomes(before, after, arguments.show):
                right[kind] += outcome
                tried[kind] += 1
    for kind in sorted(tried):
        print(f"{kind}: {right[kind]} of {tried[kind]}")


if __name__ == "__main__":
    main()
