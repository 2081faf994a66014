"""A connection to the server, through a psql that stays open."""

import os
import select
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

PSQL = ("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only")
END_MARK = b"-- end of reply "


class ServerError(Exception):
    """A command that had to succeed did not."""


class ConnectionLostError(ServerError):
    pass


class NoReplyError(ServerError):
    """The server ran on well past statement_timeout."""


@dataclass(frozen=True)
class Reply:
    # Warnings are among these, so that a reported leak counts as a difference.
    lines: list[str]
    failed: bool

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def environment(database: str | None) -> dict[str, str]:
    variables = os.environ | {"PGCLIENTENCODING": "UTF8"}
    return variables | {"PGDATABASE": database} if database else variables


def run_script(script: str, database: str | None = None) -> None:
    """Run a script in a connection of its own, stopping at the first error."""
    result = subprocess.run(
        (*PSQL, "--set=ON_ERROR_STOP=1"),
        input=f"SET client_min_messages = warning;\n{script}",
        env=environment(database),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if result.returncode != 0:
        raise ServerError(result.stderr.strip())


class Session:
    def __init__(self, database: str, patience: float) -> None:
        self.patience = patience
        self.process = subprocess.Popen(
            (*PSQL, "--pset=null=\\N"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment(database),
        )

    def run(self, *commands: str) -> Reply:
        """Send the commands as one request."""
        assert self.process.stdin
        request = "\\; ".join(commands) + f";\n\\echo {END_MARK.decode()}:ERROR\n"
        # If psql has gone, reading its last words reports that.
        with suppress(BrokenPipeError):
            self.process.stdin.write(request.encode())
            self.process.stdin.flush()
        output, _, status = self.read_reply().rpartition(END_MARK)
        lines = output.decode(errors="backslashreplace").split("\n")[:-1]
        return Reply(lines, failed=status.strip() == b"true")

    def require(self, *commands: str) -> Reply:
        reply = self.run(*commands)
        if reply.failed:
            raise ServerError(reply.text)
        return reply

    def read_reply(self) -> bytes:
        assert self.process.stdout
        descriptor = self.process.stdout.fileno()
        deadline = time.monotonic() + self.patience
        received = bytearray()
        while not (received.endswith(b"\n") and END_MARK in received[-40:]):
            remaining = max(deadline - time.monotonic(), 0)
            if not select.select([descriptor], [], [], remaining)[0]:
                raise NoReplyError(f"no reply in {self.patience:g} seconds")
            chunk = os.read(descriptor, 1 << 16)
            if not chunk:
                raise ConnectionLostError(received[-2000:].decode(errors="replace"))
            received += chunk
        return bytes(received)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
