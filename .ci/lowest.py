"""Print pip constraints that hold each dependency at the lowest version pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

pyproject = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
for requirement in pyproject["project"]["dependencies"]:
    if not (bound := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement)):
        raise SystemExit(f"pyproject.toml: give {requirement!r} a lower bound")
    print(f"{bound[1]}=={bound[2]}")
