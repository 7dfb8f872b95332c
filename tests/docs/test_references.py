"""What the manual points at exists, and what it generates is up to date."""

import re
import runpy
import tomllib
from urllib.parse import unquote, urlsplit

import pytest
from manual import PAGES, ROOT, anchors, code_spans, links

SOURCE = ROOT / "src/longear"
# A path in the source starts with one of these. Any other is a user's, or in a set or a run.
PACKAGES = "|".join(path.name for path in SOURCE.iterdir() if path.is_dir())
IN_THE_REPOSITORY = re.compile(
    rf"[\w/]+\.py|({PACKAGES})/[\w/]+\.(toml|onnx|json)|(src|tests|scripts)/[\w/.-]+"
)
MAP = ROOT / "docs/architecture.md"  # Every folder that it names is in the repository.
CHANGELOG = ROOT / "CHANGELOG.md"
VARIABLE = re.compile(r"LONGEAR_[A-Z_]+")

every_page = pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: page.name)


@every_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in links(page):
        if not (url := urlsplit(link)).scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            assert target.exists(), link
            assert not url.fragment or unquote(url.fragment) in anchors(target), link


@every_page
def test_every_file_that_is_named_exists(page):
    for span in code_spans(page):
        if IN_THE_REPOSITORY.fullmatch(span) or (page == MAP and span.endswith("/")):
            assert (ROOT / span).exists() or any(SOURCE.rglob(span)), span


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links(PAGES[0])}
    assert not set(PAGES[1:]) - linked


def test_the_map_gives_the_packages_in_the_order_of_their_layers():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = MAP.read_text("utf-8").split("## Packages")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (`.*?) \|", table, re.M))
    assert [*re.findall(r"\w+", cells), "__main__"] == layers[::-1]


def test_the_manual_names_the_environment_variables_that_are_read():
    def variables(paths):
        return {name for path in paths for name in VARIABLE.findall(path.read_text("utf-8"))}

    # A server's key is named after its option: --llm has LONGEAR_LLM_KEY.
    keys = {f"LONGEAR_{flag}_KEY" for flag in ("LLM", "AUDIO_LLM", "JUDGE")}
    assert variables([*PAGES, CHANGELOG]) == variables(SOURCE.rglob("*.py")) | keys


def test_the_downloads_are_pinned_models():
    pinned = tomllib.loads((SOURCE / "models/revisions.toml").read_text("utf-8"))
    table = (ROOT / "docs/installing.md").read_text("utf-8").split("## Downloads")[1]
    listed = re.findall(r"^\|.*`([\w-]+/[\w.-]+)`", table.split("\n## ")[0], re.M)
    assert listed and set(listed) <= pinned.keys()


def test_the_command_line_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "docs/make_cli.py"))["reference"]() + "\n"
    stored = (ROOT / "docs/cli.md").read_text("utf-8")
    assert stored == made, "run python docs/make_cli.py > docs/cli.md"
