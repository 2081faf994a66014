"""Talking to the server that the PG* variables name, through psql."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Self

PSQL = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
END_OF_RESULT = "-- end of result --"
SUCCESS = "00000"

Settings = Mapping[str, str]


class BenchError(Exception):
    """A step failed, for the reason given."""


class Session:
    """One connection that stays open, so that no timing includes connecting."""

    def __init__(self, database: str | None = None) -> None:
        self.database = database
        self._process = subprocess.Popen(
            [*PSQL, f"--dbname={database}"] if database else PSQL,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def rows(self, statement: str) -> list[str]:
        """Run one statement. psql prints the server's errors itself."""
        commands, output = self._process.stdin, self._process.stdout
        assert commands and output
        commands.write(f"{statement};\n\\echo {END_OF_RESULT} :SQLSTATE\n")
        commands.flush()
        rows: list[str] = []
        for line in output:
            if line.startswith(END_OF_RESULT):
                state = line.split()[-1]
                if state != SUCCESS:
                    raise BenchError(f"SQLSTATE {state} from: {statement}")
                return rows
            rows.append(line.removesuffix("\n"))
        raise BenchError(f"no connection to the server for: {statement}")

    def value(self, statement: str) -> str:
        return "\n".join(self.rows(statement))

    def configure(self, settings: Settings) -> None:
        """Put these settings in force, and no earlier ones."""
        self.rows("RESET ALL")
        for name, value in settings.items():
            self.rows(f"SET {name} = {literal(value)}")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def run_script(database: str, script: Path, variables: Settings) -> None:
    options = [f"--set={name}={value}" for name, value in variables.items()]
    subprocess.run(
        [*PSQL, "--set=ON_ERROR_STOP=1", *options, f"--file={script}", database],
        check=True,
    )
