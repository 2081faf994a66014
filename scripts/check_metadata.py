"""Check META.json's required fields, the packages' version and the released scripts."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# By version 1.0.0 of the PGXN Meta Spec.
REQUIRED = ("name", "version", "abstract", "maintainer", "license", "provides")
# A released script never changes: databases have been made with it.
RELEASED_SCRIPTS = {
    "sql/hashrel--0.1.0.sql": "ef9b148c7f227f0a1c89a1ba38345f51f33468fc4d4f09a0727ac23fc75cb259",
    "sql/hashrel--0.1.0--0.2.0.sql": "fdeb53cabaf07d276a69b489b4c74239eaf5c66e37d9b6021b1318d2cbdab09f",
}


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
    for script, digest in RELEASED_SCRIPTS.items():
        if hashlib.sha256(Path(script).read_bytes()).hexdigest() != digest:
            yield f"{script} has changed since its release"
    changelog = Path("debian/changelog").read_text()
    if not re.match(rf"hashrel \({re.escape(version)}-", changelog):
        yield f"debian/changelog is not at version {version}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(sys.argv[1])) or 0)
