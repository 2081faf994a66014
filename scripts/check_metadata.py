"""Check META.json's required fields, and that the packages have the given version."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# By version 1.0.0 of the PGXN Meta Spec.
REQUIRED = ("name", "version", "abstract", "maintainer", "license", "provides")


def problems(version: str) -> Iterator[str]:
    meta = json.loads(Path("META.json").read_text())
    for field in (*REQUIRED, "meta-spec"):
        if not meta.get(field):
            yield f"META.json lacks {field}"
    extension = meta["provides"]["hashrel"]
    if not Path(extension["file"]).is_file():
        yield f"META.json names {extension['file']}, which does not exist"
    if {meta.get("version"), extension["version"]} != {version}:
        yield f"META.json is not at version {version}"
    changelog = Path("debian/changelog").read_text()
    if not re.match(rf"hashrel \({re.escape(version)}-", changelog):
        yield f"debian/changelog is not at version {version}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(sys.argv[1])) or 0)
