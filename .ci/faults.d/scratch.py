"""A scratch project, and ah run in it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

AH = os.environ["AH"]
POLICY = ".agentic/checks.json"
TEST = "tests/test_price.py"
TEST_TEXT = "def test_total():\n    assert total(2) == 4\n    assert total(0) == 0\n"
SETTINGS = ".claude/settings.json"
THEIR_SETTINGS = '{\n\t"model": "theirs",\n\t"hooks": {"Stop": []}\n}\n'


def policy(**fields: object) -> str:
    check = {"id": "unit", "argv": ["grep", "-q", "good", "state"]}
    header = {"format_version": 1, "kind": "check-policy"}
    return json.dumps({**header, "inputs": ["."], "checks": [check], **fields})


class Project:
    """Committed and pinned. Its one check passes while the file `state` says "good"."""

    def __init__(self, root: Path, **fields: object) -> None:
        self.root = root
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root / ".git")}
        files = {
            POLICY: policy(**fields),
            TEST: TEST_TEXT,
            SETTINGS: THEIR_SETTINGS,
            "state": "good",
        }
        for path, text in files.items():
            self.write(path, text)
        self.git("init", "-qb", "main")
        self.commit()
        self.ah("start")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def read(self, path: str) -> str:
        return (self.root / path).read_text()

    def git(self, *arguments: str) -> None:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, env=self.environment, check=True
        )

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [AH, *arguments],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def ah(self, *arguments: str, statuses: tuple[int, ...] = (0,)) -> tuple[int, str]:
        """The exit status, which must be one of `statuses`, and stdout."""
        process = self.start(*arguments)
        out, err = process.communicate()
        assert process.returncode in statuses and "has a bug" not in err, (arguments, out, err)
        return process.returncode, out

    def json(self, *arguments: str) -> Any:
        return json.loads(self.ah(*arguments, "--json", statuses=(0, 1))[1])

    def is_done(self) -> bool:
        status = self.json("status")
        assert all(it["code"] != "RECEIPT_DAMAGED" for it in status["obstacles"]), status
        return bool(status["completion_authorized"])

    def weaken(self) -> list[str]:
        """Drops an assertion, and gives the command that accepts that."""
        self.write(TEST, TEST_TEXT.replace("    assert total(2) == 4\n", ""))
        return ["accept", self.json("inspect")["findings"][0]["id"], "--reason", "wanted", "--yes"]

    def assert_whole_acceptance_or_none(self) -> bool:
        (finding,) = self.json("inspect")["findings"]
        assert finding["remark"] is None, finding
        return bool(finding["accepted"])

    def assert_install_recovers(self, installed: str) -> None:
        """The settings are the old or the new, and both commands still work from there."""
        assert self.read(SETTINGS) in (THEIR_SETTINGS, installed), self.read(SETTINGS)
        self.ah("install", "claude-code")
        assert self.read(SETTINGS) == installed
        self.ah("uninstall", "claude-code")
        assert self.read(SETTINGS) == THEIR_SETTINGS

    def installed_settings(self) -> str:
        self.ah("install", "claude-code")
        installed = self.read(SETTINGS)
        self.ah("uninstall", "claude-code")
        return installed


@contextmanager
def disk(options: str) -> Iterator[Path]:
    """A file system in memory, mounted with these options."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
