"""Talking to the server that the PG* variables name, through psql."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Self

PSQL = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only"]
END_OF_RESULT = "-- end of result --"
SUCCESS = "00000"
CANCELED = "57014"
TIMING_LINE = re.compile(r"Time: ([\d.]+) ms")

Settings = Mapping[str, str]


class BenchError(Exception):
    """A step failed, for the reason given."""


class StatementTimeoutError(BenchError):
    def __init__(self, ms: float) -> None:
        super().__init__(f"a statement was canceled after {ms:.0f} ms")
        self.ms = ms


class Session:
    """One connection that stays open, so that no timing includes connecting."""

    def __init__(self, database: str | None = None, options: str = "") -> None:
        self.database = database
        self._settings: dict[str, str] = {}
        self._process = subprocess.Popen(
            [*PSQL, f"--dbname={database}"] if database else PSQL,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                "PGOPTIONS": f"{os.environ.get('PGOPTIONS', '')} {options}",
                "LC_ALL": "C",
            },
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def timed(self, statements: str) -> tuple[float, list[str]]:
        """The statements' total milliseconds, as psql measures them, and their rows.

        psql prints the server's errors itself.
        """
        commands, output = self._process.stdin, self._process.stdout
        assert commands and output
        end = "" if statements.endswith(r"\gexec") else ";"
        commands.write(
            f"\\timing on\n\\set LAST_ERROR_SQLSTATE {SUCCESS}\n{statements}{end}\n"
            f"\\echo {END_OF_RESULT} :LAST_ERROR_SQLSTATE\n"
        )
        commands.flush()
        ms = 0.0
        rows: list[str] = []
        for line in output:
            if timing := TIMING_LINE.match(line):
                ms += float(timing[1])
            elif not line.startswith(END_OF_RESULT):
                rows.append(line.removesuffix("\n"))
            elif (state := line.split()[-1]) == SUCCESS:
                return ms, rows
            elif state == CANCELED:
                raise StatementTimeoutError(ms)
            else:
                raise BenchError(f"SQLSTATE {state} from: {statements}")
        raise BenchError(f"no connection to the server for: {statements}")

    def rows(self, statements: str) -> list[str]:
        return self.timed(statements)[1]

    def value(self, statement: str) -> str:
        return "\n".join(self.rows(statement))

    def set(self, settings: Settings) -> None:
        for name, value in settings.items():
            if self._settings.get(name) != value:
                self.rows(f"SET {name} = {literal(value)}")
                self._settings[name] = value

    def configure(self, settings: Settings) -> None:
        """Put these settings in force, and no earlier ones."""
        self.rows("RESET ALL")
        self._settings.clear()
        self.set(settings)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def run_script(database: str, script: Path, variables: Settings) -> None:
    options = [f"--set={name}={value}" for name, value in variables.items()]
    subprocess.run(
        [*PSQL, "--set=ON_ERROR_STOP=1", *options, f"--file={script}", database],
        check=True,
    )
