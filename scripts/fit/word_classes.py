"""List the common English words that are seldom nouns, so that no title is made of one.

    python scripts/fit/word_classes.py WORDNET LICENCE

WORDNET is the folder of WordNet 3.0's database, such as Debian's `wordnet-base` installs, and
LICENCE a file with its licence, which has to go with the list.
"""

import argparse
import textwrap
from collections import Counter
from pathlib import Path

from longear.thinkers import builtin

TARGET = Path(builtin.__file__).with_name("wordnet.toml")
NOUN = "1"  # in a sense key
SELDOM = 0.15  # of a word's uses in the tagged corpus


def seldom_nouns(wordnet):
    uses, as_noun = Counter(), Counter()
    for line in (wordnet / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word, _, sense = key.partition("%")
        uses[word] += int(count)
        as_noun[word] += int(count) * sense.startswith(NOUN)
    for name in ("verb.exc", "adj.exc"):  # An irregular form counts as often as its base does.
        for form, base, *_ in map(str.split, (wordnet / name).read_text().splitlines()):
            uses[form] += 0 if as_noun[form] else uses[base] - as_noun[base]
    # One use says little, and the endings left out are never taken for nouns anyway.
    common = (w for w in uses if uses[w] > 1 and not w.endswith(("ly", "ed", "ing")))
    return sorted(w for w in common if w.isalpha() and as_noun[w] < SELDOM * uses[w])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("licence", type=Path)
    arguments = parser.parse_args()
    notice = f"Made by scripts/fit/word_classes.py from WordNet. {arguments.licence.read_text()}"
    lines = [
        *textwrap.wrap(" ".join(notice.split()), 100, initial_indent="# ", subsequent_indent="# "),
        'seldom_nouns = """',
        *textwrap.wrap(" ".join(seldom_nouns(arguments.wordnet)), 100),
        '"""\n',
    ]
    TARGET.write_text("\n".join(lines))
