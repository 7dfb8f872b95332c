"""Every example in the manual is run, or is listed here with the reason why it cannot be."""

import json
import re
import tomllib
from pathlib import Path
from string import Template

import pytest
from manual import PAGES, ROOT, SHELLS, blocks, code_spans, commands, subcommand, words
from rapidfuzz import fuzz
from typer.testing import CliRunner

from longear.cli import app
from longear.data.folder import SetFolder
from longear.data.stats import stats

NOT_RUN = {
    r"python3 -m venv |(\.venv/bin/)?pip install ": "installs packages",
    r"\.venv/bin/pytest": "is this test run",
    r"python scripts/measure/": "a measurement: it needs the scenes, or minutes",
    r"python (-m )?scripts[./]fit\b": "fits or validates shipped weights, on the clips or on talk",
    r"for package |apt-get |mkdir -p packages|dpkg |done$|find packages ": "fetches training audio",
    r"ray start |longear .* --ray ": "needs several machines; tests/cluster runs it on one",
    r"accelerate launch ": "needs several GPUs",
}
# Int8 models round differently on other processors, so a shown result may differ in a word.
ALIKE = 90  # percent

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def is_run(command: str) -> bool:
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


def shell_commands(page: Path) -> list[str]:
    return [line for block in blocks(page) if block.info in SHELLS for line, _ in commands(block)]


def examples(page: Path) -> list[tuple[str, str, str]]:
    """The language, text and shown output of each that is run, in the page's order."""
    found = []
    for block in blocks(page):
        if block.info == "python":
            found.append(("python", block.content, ""))
        elif block.info in SHELLS:
            found += [("sh", line, shown) for line, shown in commands(block) if is_run(line)]
    return found


def run_command(command: str, shown: str, variables: dict[str, str]) -> None:
    if assignment := re.fullmatch(r"([A-Z]+)=(\S+)", command):
        variables[assignment[1]] = assignment[2]
        return
    command, _, file = Template(command).substitute(variables).partition(" > ")
    program, *arguments = words(command)
    assert program == "longear", f"{command!r} cannot be run here; list it in NOT_RUN"
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, (command, result.output)
    if " examples" in command:  # A reader who has only the repository gets a result from these.
        assert result.output or "--output" in command, command
        assert "Not found" not in result.stderr, command
    if shown:
        assert fuzz.ratio(result.stdout, shown) >= ALIKE, result.stdout
    if file:
        Path(file).write_text(result.stdout, "utf-8")


def names_reach_the_export() -> None:
    assert "Guest" in Path("talk.srt").read_text("utf-8")


def only_the_test_split_is_scored() -> None:
    scored = json.loads(next(Path("runs").glob("*/scores.json")).read_bytes())
    rows = list(map(json.loads, Path("set/task/bench-EN-TAG.jsonl").read_bytes().splitlines()))
    assert len({(row["split"], *row["audios"]) for row in rows}) == 2
    tested = {row["id"] for row in rows if row["split"] == "test"}
    assert tested and {row[1] for row in scored["rows"] if row[0] == "tag"} == tested
    assert stats("set").tasks["TAG-EN"].samples == len(rows)


def only_verified_labels_are_exported() -> None:
    assert len(SetFolder("VERIFIED").labels()) == len(SetFolder("AGREED").labels()) == 1


RESULTS = {
    "api.md": names_reach_the_export,
    "data.md": only_the_test_split_is_scored,
    "review.md": only_verified_labels_are_exported,
}


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run_in_order(page, furnish, model_server):
    furnish("\n".join(text for _, text, _ in examples(page)))
    names, variables, served = {}, {}, 0
    for language, text, shown in examples(page):
        text, urls = re.subn(r"https?://[^\s\"]+", model_server.url, text)
        served += urls
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            run_command(text, shown, variables)
    assert len(model_server.requests) >= served
    if check := RESULTS.get(page.name):
        check()


@every_page
def test_no_example_hides_in_a_block_of_another_kind(page):
    for block in blocks(page):
        assert block.info in (*SHELLS, "python", "json", "text", ""), block.content
        if block.info in ("text", ""):
            assert not re.search(r"^(\$|longear|python|pip|import|from) ", block.content, re.M)
        elif block.info == "json":
            for record in re.split(r"\n(?={)", block.content):
                json.loads(record)


def test_every_excuse_is_still_needed():
    lines = [line for page in PAGES for line in shell_commands(page)]
    assert not [pattern for pattern in NOT_RUN if not any(re.match(pattern, x) for x in lines)]


@every_page
def test_commands_that_are_not_run_are_sound_as_far_as_can_be_told(page):
    for line in shell_commands(page):
        if is_run(line):
            continue
        program, *arguments = said = words(line)
        if "longear" in said:
            command, rest = subcommand(said[said.index("longear") + 1 :])
            command.make_context(line, rest)
        elif program == "python":
            assert_script_takes(arguments)
        elif program == "pip":
            assert_extras_exist(line)


@every_page
def test_commands_in_prose_name_real_scripts_commands_and_options(page):
    for span in code_spans(page):
        if re.match(r"python \S+\.py", span):
            assert_script_takes(words(span)[1:])
        elif span.startswith("pip install"):
            assert_extras_exist(span)
        elif said := re.match(r"(?:\w+=\S+ )?longear (.*)", span):
            command, rest = subcommand(said[1].split())
            assert not (hasattr(command, "commands") and rest and rest[0].isalpha()), span
            known = {"--help", *(name for parameter in command.params for name in parameter.opts)}
            assert {word for word in rest if word.startswith("--")} <= known, span


def assert_script_takes(arguments: list[str]) -> None:
    script = f"{arguments[1].replace('.', '/')}.py" if arguments[0] == "-m" else arguments[0]
    source = (ROOT / script).read_text("utf-8")
    for option in (word for word in arguments if word.startswith("--")):
        assert f'"{option}"' in source, f"{script} has no {option}"


def assert_extras_exist(command: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for extras in re.findall(r"\.\[(.*?)\]", command):
        assert set(extras.split(",")) <= project["optional-dependencies"].keys(), command
