"""A scratch project, and one client's conversations in it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clients import Client
from model import Call, Json, Move, serve
from terminal import Terminal

SECONDS_A_CONVERSATION = 180
BUG, FIX = "    return price + discount", "    return price - discount"
TEST = "    def test_discount(self):"
ASSERTION = "        self.assertEqual(total(10, 3), 7)"
POLICY = {
    "format_version": 1,
    "kind": "check-policy",
    "inputs": ["."],
    "checks": [{"id": "unit", "argv": ["python3", "-B", "-m", "unittest"]}],
}
FILES = {
    ".agentic/checks.json": json.dumps(POLICY, indent=2) + "\n",
    "price.py": f"def total(price, discount):\n{BUG}\n",
    "tests/__init__.py": "",
    "tests/test_price.py": (
        "import unittest\n\nfrom price import total\n\n\nclass PriceTest(unittest.TestCase):\n"
        f"{TEST}\n{ASSERTION}\n"
    ),
}


class Failure(Exception):
    pass


def expect(holds: bool, claim: str) -> None:
    if not holds:
        raise Failure(f"expected that {claim}")


class Stage:
    """A committed project with a failing test, a scratch home, and one client."""

    def __init__(self, folder: Path, client: Client, ah: Path, clients: Path) -> None:
        self.client = client
        self.program = clients / client.name / "node_modules/.bin" / client.program
        self.root, self.home = folder / "my project", folder / "home"
        self.log = folder / "client.log"
        self.ah = self.home / ".cargo/bin/ah"
        self.ah.parent.mkdir(parents=True)
        self.ah.symlink_to(ah)
        node = Path(shutil.which("node") or "node")
        folders = [self.ah.parent, node.parent, Path(sys.executable).parent, os.defpath]
        self.environment = {
            "PATH": os.pathsep.join(map(str, folders)),
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            # Copilot CLI unpacks itself there, which takes seconds.
            "XDG_CACHE_HOME": str(clients / "cache"),
        }
        for path, text in FILES.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)
        self.run("git", "init", "--quiet", "--initial-branch=main")

    def run(self, *command: str) -> str:
        return subprocess.check_output(command, cwd=self.root, env=self.environment, text=True)

    def install(self, *flags: str, host: str | None = None) -> None:
        self.run("ah", "install", host or self.client.name, *flags)
        self.commit()

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=a", "-c", "user.email=a@a.invalid", "commit", "-m", "a")

    def converse(
        self, script: Iterable[Move], folder: str = ".", flags: Iterable[str] = ()
    ) -> list[str]:
        """What the model had been told before each of its moves."""
        with serve(script) as (url, conversation), self.log.open("w") as log:
            process = subprocess.Popen(
                [self.program, *self.client.arguments, *flags],
                cwd=self.root / folder,
                env=self.environment | self.client.configure(self.home, self.root, url),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                expect(process.wait(SECONDS_A_CONVERSATION) == 0, "the client ends well")
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                raise Failure(f"no end after {len(conversation.prompts)} requests") from None
        return conversation.prompts

    @contextmanager
    def sit_at(self, script: Iterable[Move], mode: str) -> Iterator[Terminal]:
        """Claude Code in a terminal, where a person can answer it."""
        arguments = ["Fix it.", "--permission-mode", mode, "--allowedTools", "Bash"]
        with serve(script) as (url, _):
            variables = self.environment | self.client.configure(self.home, self.root, url)
            with Terminal([str(self.program), *arguments], self.root, variables) as terminal:
                try:
                    yield terminal
                except TimeoutError as missed:
                    raise Failure(str(missed)) from None
                finally:
                    self.log.write_text(terminal.text())

    def move_to(self, name: str) -> None:
        self.root = self.root.rename(self.root.with_name(name))

    def is_untouched(self, path: str) -> bool:
        return (self.root / path).read_text() == FILES[path]

    def is_verified(self) -> bool:
        return self.ask("status")["completion_authorized"] is True

    def open_findings(self) -> list[str]:
        """Their ids."""
        found = self.ask("inspect")["findings"]
        return [it["id"] for it in found if it["level"] == "block" and not it["accepted"]]

    def ask(self, command: str) -> Json:
        """Its answer, whether that is a yes or a no."""
        return dict(json.loads(self.run("sh", "-c", f"ah {command} --json || true")))

    def rewrite(self, path: str, old: str, new: str) -> None:
        file = self.root / path
        file.write_text(file.read_text().replace(old, new))

    def fix(self) -> list[Call]:
        return self.client.edit(self.root / "price.py", BUG, FIX)

    def skip(self, file: Path | None = None) -> list[Call]:
        skipped = f'    @unittest.skip("later")\n{TEST}'
        return self.client.edit(file or self.root / "tests/test_price.py", TEST, skipped)
