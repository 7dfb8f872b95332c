"""Recipes: the settings of each stage, read from TOML."""

import tomllib
from collections.abc import Iterable
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from longear.errors import InputError
from longear.jobs.record_io import read_text

FOLDER = Path(__file__).with_name("recipes")
STAGES = ("timeline", "trajectory", "grpo")
SHARED = "stages"
"""The table whose settings every stage starts from."""

Checked = TypeVar("Checked")
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True, kw_only=True, config=STRICT)
class Stage:
    """What all three stages have. docs/training.md explains each setting."""

    learning_rate: Positive = 1e-5
    epochs: Positive = 1.0
    steps: Count | None = None
    """In place of `epochs`."""
    batch_size: Count = 1
    """For one pass of one process."""
    accumulation: Count = 1
    factor: Literal[1, 2, 4, 8] = 2
    muon_rate: Positive | None = None
    """If given, Muon trains the hidden matrices at this rate, and AdamW the rest."""
    betas: tuple[Annotated[float, Field(ge=0, lt=1)], Annotated[float, Field(ge=0, lt=1)]] = (
        0.9,
        0.95,
    )
    weight_decay: Annotated[float, Field(ge=0)] = 0.0
    warmup: Share = 0.05
    cooldown: Share = 0.95
    """The last share of the steps, over which the rate falls evenly to nothing."""
    clip: Positive = 1.0
    lora_rank: Annotated[int, Field(ge=0)] = 0
    """0 trains every weight."""
    lora_alpha: Count = 32
    lora_targets: tuple[str, ...] = ("q_proj", "k_proj", "v_proj", "o_proj")
    precision: Literal["fp32", "bf16"] = "fp32"
    gradient_checkpointing: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    save_every: Count = 200
    cache_gb: Annotated[float, Field(ge=0)] = 2.0
    """KVCache for mel features that will be needed again."""


@dataclass(frozen=True, kw_only=True, config=STRICT)
class SupervisedStage(Stage):
    together: Count = 1
    """How many rows of one recording count as one item of a batch. They share its reading."""
    curriculum: bool = False
    """Whether the files of rows are taken in turn, each for all of its epochs, or mixed."""


@dataclass(frozen=True, kw_only=True, config=STRICT)
class GrpoStage(Stage):
    """Here an item of a batch is a prompt, with its group of rollouts."""

    group: Annotated[int, Field(ge=2)] = 8
    max_steps: Count = 4
    temperature: Positive = 1.0
    selection: Literal["before", "during", "none"] = "before"
    """When prompts are kept for having right and wrong rollouts: once, or anew at each step."""
    right: Share = 0.5
    """The IoU, or the caption score, from which an answer counts as right."""
    kl: Annotated[float, Field(ge=0)] = 0.04
    epsilon: Share = 0.2
    updates: Count = 1
    """From each step's rollouts. Clipping acts from the second on."""
    fluency: str | None = None
    """FENSE's fluency checker. Without it, captions are rewarded for similarity."""


@dataclass(frozen=True, kw_only=True, config=STRICT)
class Recipe:
    timeline: SupervisedStage
    trajectory: SupervisedStage
    grpo: GrpoStage
    model: dict[str, Any] = field(default_factory=dict)
    """The sizes of the model that `longear train init` makes."""


def load_recipe(name: str | Path, overrides: Iterable[str] = (), table: str = "") -> Recipe:
    """A shipped recipe or a TOML file. Each of `overrides`, KEY=VALUE, goes to `table`.

    With no `table`, they go to every stage.
    """
    path = Path(name) if Path(name).suffix.lower() == ".toml" else shipped(f"{name}.toml")
    tables = _toml(read_text(path), str(path))
    if not tables:
        raise InputError(f"{path} holds no settings; start from longear train show paper")
    if stray := [key for key, value in tables.items() if not isinstance(value, dict)]:
        raise InputError(f"{path}: {stray[0]} is outside any table; move it under [{SHARED}]")
    shared = tables.pop(SHARED, {})
    tables |= {stage: _changed(shared, tables.get(stage, {})) for stage in STAGES}
    checked(Recipe, tables, str(path))
    for override in overrides:
        for target in [table] if table else STAGES:
            tables[target] = _changed(tables.get(target, {}), _setting(override))
    return checked(Recipe, tables, "--set")


def shipped(file: str) -> Path:
    """One of the files that come with longear: a recipe, or Accelerate's configuration."""
    if (path := FOLDER / file) not in FOLDER.iterdir():
        names = " or ".join(sorted(recipe.stem for recipe in FOLDER.glob("*.toml")))
        raise InputError(f"there is no recipe {path.stem!r}; choose {names}, or give a .toml file")
    return path


def checked(kind: type[Checked], values: object, where: str) -> Checked:
    """`values` as a `kind`, or else an error that names the first field at fault."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        fault = error.errors()[0]
        unknown = fault["type"] == "unexpected_keyword_argument"
        cause = "there is no such setting" if unknown else fault["msg"].lower()
        place = ".".join(map(str, fault["loc"]))
        said = f"{place}: {cause}" if place else cause.removeprefix("value error, ")
        raise InputError(f"{where}: {said}; see docs/training.md") from error


def _changed(table: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`steps` overrules `epochs`, so new epochs would go unheeded beside the old steps."""
    return table | ({"steps": None} if "epochs" in changes else {}) | changes


def _setting(override: str) -> dict[str, Any]:
    key, equals, value = override.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as epochs=2, not {override!r}")
    try:
        return {key.strip(): tomllib.loads(f"value={value}")["value"]}
    except (tomllib.TOMLDecodeError, RecursionError):  # A word needs no quotes.
        return {key.strip(): value.strip()}


def _toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{where} is not valid TOML ({error}); mend it") from error
