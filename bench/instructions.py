"""Counting a backend's instructions with callgrind, for when the clock is too noisy."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from psql import BenchError, Settings

# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None
REPEATS = 5


@dataclass(frozen=True)
class Backend:
    """A single-user backend over a throwaway data directory."""

    programs: Path
    directory: Path
    settings: Settings

    def call(self, command: list[str], script: str = "") -> None:
        done = subprocess.run(
            command,
            input=script,
            text=True,
            capture_output=True,
            cwd=self.directory,
            user=USER,
            check=False,
        )
        if done.returncode:
            raise BenchError(f"{command[0]} failed: {done.stderr}")

    def command(self) -> list[str]:
        strict = {**self.settings, "exit_on_error": "on", "fsync": "off"}
        options = [f"--{name}={value}" for name, value in strict.items()]
        single = [str(self.programs / "postgres"), "--single", "-D", "data"]
        return [*single, *options, "postgres"]

    def run(self, statements: list[str]) -> None:
        self.call(self.command(), as_lines(statements))

    def count(self, setup: list[str], statements: list[str]) -> list[int]:
        """The instructions of each statement, once its caches are filled."""
        repeated = [sql for sql in statements for _ in range(REPEATS)]
        script = [*setup, *repeated, "SELECT"]  # the last only ends the one before
        options = ["--dump-before=raw_parser", "--callgrind-out-file=profile"]
        callgrind = ["valgrind", "--tool=callgrind", *options, "--combine-dumps=yes"]
        self.call([*callgrind, *self.command()], as_lines(script))

        profile = (self.directory / "profile").read_text()
        parts = [int(n) for n in re.findall(r"^summary: (\d+)", profile, re.MULTILINE)]
        # A part per statement, after one for starting up.
        if len(parts) != 1 + len(script):
            raise BenchError("callgrind did not find where each statement begins")
        counts = parts[1 + len(setup) : -1]
        # The least leaves out one-off work, such as growing the heap.
        return [min(counts[i : i + REPEATS]) for i in range(0, len(counts), REPEATS)]


def as_lines(statements: list[str]) -> str:
    return "".join(" ".join(statement.split()) + "\n" for statement in statements)


@contextmanager
def throwaway_backend(programs: Path, settings: Settings) -> Iterator[Backend]:
    if not shutil.which("valgrind"):
        raise BenchError("counting instructions needs valgrind")
    with tempfile.TemporaryDirectory() as directory:
        if USER:
            shutil.chown(directory, USER)
        backend = Backend(programs, Path(directory), settings)
        backend.call([str(programs / "initdb"), "--no-sync", "--locale=C", "data"])
        yield backend
