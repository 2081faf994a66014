"""A connection to the server, through a psql that stays open."""

import os
import re
import select
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

PSQL = ("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only")
END_MARK = b"-- end of reply "
ERROR = re.compile(r"^ERROR: .*", re.MULTILINE)
WARNING = re.compile(r"^WARNING: .*", re.MULTILINE)
PLAN = re.compile(
    r"^Query Text: .*\n(?:Query Parameters: .*\n)?(.*\n(?: .*\n)*)", re.MULTILINE
)


class ServerError(Exception):
    """A command that had to succeed did not."""


class ConnectionLostError(ServerError):
    pass


class NoReplyError(ServerError):
    """The server ran on well past statement_timeout."""


@dataclass(frozen=True)
class Reply:
    lines: list[str]
    messages: str
    # The SQLSTATE.
    state: str

    @property
    def failed(self) -> bool:
        return self.state != "00000"

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def error(self) -> str:
        return "".join(ERROR.findall(self.messages))

    @property
    def warnings(self) -> str:
        """Such as the server's reports of leaks."""
        return "\n".join(WARNING.findall(self.messages))

    @property
    def plans(self) -> str:
        """Those that auto_explain sent."""
        return "".join(PLAN.findall(self.messages))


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
            stderr=subprocess.PIPE,
            env=environment(database),
        )

    def run(self, *commands: str) -> Reply:
        """Send the commands as one request."""
        assert self.process.stdin
        request = "\\; ".join(commands) + f";\n\\echo {END_MARK.decode()}:SQLSTATE\n"
        # If psql has gone, reading its last words reports that.
        with suppress(BrokenPipeError):
            self.process.stdin.write(request.encode())
            self.process.stdin.flush()
        received, messages = self.read_reply()
        output, _, state = received.rpartition(END_MARK)
        lines = output.decode(errors="backslashreplace").split("\n")[:-1]
        return Reply(lines, messages.decode(errors="replace"), state.decode().strip())

    def require(self, *commands: str) -> Reply:
        reply = self.run(*commands)
        if reply.failed:
            raise ServerError(reply.messages)
        return reply

    def read_reply(self) -> tuple[bytearray, bytearray]:
        """The output up to the end mark, and the messages that came before it."""
        assert self.process.stdout and self.process.stderr
        output, messages = bytearray(), bytearray()
        buffers = {
            self.process.stderr.fileno(): messages,
            self.process.stdout.fileno(): output,
        }
        deadline = time.monotonic() + self.patience
        while True:
            is_complete = output.endswith(b"\n") and END_MARK in output[-40:]
            remaining = 0 if is_complete else max(deadline - time.monotonic(), 0)
            ready = select.select([*buffers], [], [], remaining)[0]
            if not ready and is_complete:
                return output, messages
            if not ready:
                raise NoReplyError(f"no reply in {self.patience:g} seconds")
            for descriptor in ready:
                chunk = os.read(descriptor, 1 << 16)
                if not chunk:
                    raise ConnectionLostError(messages[-600:].decode(errors="replace"))
                buffers[descriptor] += chunk

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
