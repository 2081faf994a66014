"""Compare two folders of pg_regress results, apart from plans and unordered rows."""

import difflib
import re
import sys
from pathlib import Path

NODE = "BroadcastHashJoin"

# A result in psql's aligned format.
TABLE = re.compile(
    r"^(?P<header> .*\n-{3,}(?:\+-+)*\n)(?P<rows>(?: .*\n)*)(?P<footer>\(\d+ rows?\)\n)",
    re.MULTILINE,
)


def last_statement(echo: str) -> str:
    """Return the last statement of the input that psql echoed."""
    uncommented = re.sub(r"--.*", "", echo)
    return re.split(r";[ \t]*\n", uncommented.rstrip())[-1]


def is_ordered(statement: str) -> bool:
    """Tell whether there is an ORDER BY outside all parentheses."""
    removed = 1
    while removed:
        statement, removed = re.subn(r"\([^()]*\)", " ", statement)
    return re.search(r"\border\s+by\b", statement, re.IGNORECASE) is not None


def normalize(output: str) -> list[str]:
    """Drop the plans, and sort the rows that were asked for in no order."""
    parts = []
    position = 0
    for table in TABLE.finditer(output):
        echo = output[position : table.start()]
        position = table.end()
        statement = last_statement(echo)
        parts.append(echo)
        # The suite also prints plans through functions such as explain_filter().
        if re.search(r"QUERY PLAN|explain", table["header"]):
            parts.append("(a plan)\n")
        elif is_ordered(statement):
            parts.append(table[0])
        else:
            rows = sorted(table["rows"].splitlines(keepends=True))
            parts += [table["header"], *rows, table["footer"]]
    parts.append(output[position:])
    return "".join(parts).splitlines(keepends=True)


def explained_tests() -> dict[str, str]:
    text = Path(__file__).with_name("explained.txt").read_text()
    return dict(re.findall(r"^([\w.]+): (.+)", text, re.MULTILINE))


def main(stock: Path, hashrel: Path) -> int:
    explained = explained_tests()
    passed = failed = nodes = 0
    for stock_file in sorted(stock.glob("*.out")):
        hashrel_file = hashrel / stock_file.name
        expected = stock_file.read_text(errors="replace")
        actual = hashrel_file.read_text(errors="replace")
        nodes += actual.count(NODE)
        difference = "".join(
            difflib.unified_diff(
                normalize(expected),
                normalize(actual),
                str(stock_file),
                str(hashrel_file),
                n=8,
            )
        )
        print(difference, end="")
        if not difference:
            passed += 1
        elif stock_file.stem in explained:
            print(f"explained: {explained[stock_file.stem]}")
            passed += 1
        else:
            failed += 1

    print(f"{NODE} appears {nodes} times in the suite's plans")
    if nodes == 0:
        failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
