"""A program in a terminal of its own, read and typed at as a person would."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path
from typing import Self

SECONDS_TO_APPEAR = 60
ROWS, COLUMNS = 60, 100
ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)")


def squeezed(text: str) -> str:
    """A screen is drawn by moving the cursor, so its spaces and line ends mean nothing."""
    return re.sub(r"[\s│]", "", text)


class Terminal:
    def __init__(self, command: list[str], folder: Path, variables: dict[str, str]) -> None:
        self.ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables | {"TERM": "xterm-256color"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        self.output = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.ours)

    def text(self) -> str:
        """All that was drawn since the last key."""
        return ESCAPE_SEQUENCE.sub("", self.output.decode(errors="replace"))

    def read(self, seconds: float) -> bool:
        """Whether anything came in that time."""
        if not select.select([self.ours], [], [], seconds)[0]:
            return False
        try:
            self.output += os.read(self.ours, 1 << 16)
        except OSError:
            raise TimeoutError("the program ended") from None
        return True

    def wait_for(self, *texts: str) -> None:
        deadline = time.monotonic() + SECONDS_TO_APPEAR
        for text in texts:
            while squeezed(text) not in squeezed(self.text()):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"the screen never showed {text!r}")
                self.read(1)

    def press(self, keys: str) -> None:
        """Waits a moment first: a prompt ignores keys that come before anyone could read it."""
        deadline = time.monotonic() + 1.5
        while time.monotonic() < deadline:
            self.read(0.1)
        self.output = b""
        os.write(self.ours, keys.encode())
