"""Check that docs/reference.md names everything that a user can set, call or see,
and that the tests have a mode for every kind of node.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Calls whose first argument is such a name, or a choice between two.
C_CALL = re.compile(
    r"\b(?:DefineCustom\w+Variable|ExplainProperty\w+|explain_count|explain_conditions"
    r"|WaitEventExtensionNew)\(([^,)]*)"
)
C_NODE_TABLE = re.compile(r"\bour_nodes\[\w*\] = \{(.*?)\};", re.DOTALL)
SQL_OBJECT = re.compile(r"COMMENT ON (?:FUNCTION|VIEW) (\w+)|\bOUT (\w+)")
MODES = Path("test/t/Hashrel/Nodes.pm")


def node_names() -> list[str]:
    sources = "".join(file.read_text() for file in Path("src").rglob("*.c"))
    return re.findall(r'"(\w+)"', "".join(C_NODE_TABLE.findall(sources)))


def public_names() -> Iterator[str]:
    yield from node_names()
    for file in Path("src").rglob("*.[ch]"):
        source = file.read_text()
        for argument in C_CALL.findall(source):
            yield from re.findall(r'"([^"]+)"', argument)
    for file in Path("sql").glob("hashrel--*.sql"):
        yield from map("".join, SQL_OBJECT.findall(file.read_text()))


def problems() -> Iterator[str]:
    reference = Path("docs/reference.md").read_text()
    for name in sorted(set(public_names())):
        if not re.search(rf"[`(]{re.escape(name)}[`()]", reference):
            yield f"docs/reference.md lacks {name}"
    if not node_names():
        yield "src/ has no table our_nodes"
    tested = re.findall(r"^\s*node => '(\w+)'", MODES.read_text(), re.MULTILINE)
    for name in node_names():
        if name not in tested:
            yield f"{MODES} has no mode for {name}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or 0)
