"""Check that docs/reference.md names everything that a user can set, call or see."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Calls whose first argument is such a name, or a choice between two.
C_CALL = re.compile(
    r"\b(?:DefineCustom\w+Variable|ExplainProperty\w+|explain_count|explain_conditions"
    r"|WaitEventExtensionNew)\(([^,)]*)"
)
C_NODE_NAME = re.compile(r'#define \w*NODE_NAME "(\w+)"')
SQL_OBJECT = re.compile(r"COMMENT ON (?:FUNCTION|VIEW) (\w+)|\bOUT (\w+)")


def public_names() -> Iterator[str]:
    for file in Path("src").rglob("*.[ch]"):
        source = file.read_text()
        yield from C_NODE_NAME.findall(source)
        for argument in C_CALL.findall(source):
            yield from re.findall(r'"([^"]+)"', argument)
    for file in Path("sql").glob("hashrel--*.sql"):
        yield from map("".join, SQL_OBJECT.findall(file.read_text()))


def problems() -> Iterator[str]:
    reference = Path("docs/reference.md").read_text()
    for name in sorted(set(public_names())):
        if not re.search(rf"[`(]{re.escape(name)}[`()]", reference):
            yield f"docs/reference.md lacks {name}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or 0)
