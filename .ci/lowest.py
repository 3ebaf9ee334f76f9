"""Print constraints that hold each dependency to the lowest version that the package allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["transformers"]):
    if ";" not in requirement:  # the job runs on Linux
        print(re.sub(r">=([\d.]+).*", r"==\1", requirement))
