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

    def count(self, statements: list[str]) -> int:
        callgrind = ["valgrind", "--tool=callgrind", "--callgrind-out-file=profile"]
        self.call([*callgrind, *self.command()], as_lines(statements))
        profile = (self.directory / "profile").read_text()
        return int(re.findall(r"^summary: (\d+)", profile, re.MULTILINE)[0])

    def per_statement(self, setup: list[str], sql: str, repeats: int) -> float:
        """The difference of two runs leaves out starting up and filling caches."""
        few = self.count([*setup, sql])
        many = self.count([*setup, *[sql] * (1 + repeats)])
        return (many - few) / repeats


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
