"""Trials on full and awkward disks, and under a kill: none harms a file or passes unseen."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scratch import Project, disk

DATA = "tests/data/version.txt"
# A copy takes in tools on PATH, such as a virtualenv, and those would not fit on these disks.
PATH = f"{Path(shutil.which('git') or '').parent}:{os.defpath}"


@contextmanager
def replaying(script: str, temporary: Path, kind: str) -> Iterator[Project]:
    """A project whose replay runs `script`, and whose check passes in the working tree."""
    argv = ["sh", "-c", f"grep -q new {DATA} || {{ {script}; }}"]
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), checks=[{"id": "unit", "argv": argv}])
        project.environment |= {"TMPDIR": str(temporary), "AH_TRIALS": kind, "PATH": PATH}
        project.write(DATA, "old")
        project.write(".gitignore", "out\n")
        project.commit()
        project.ah("start")
        project.write(DATA, "new")
        yield project


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 10
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def a_full_disk_is_no_verdict() -> None:
    for kind in ("overlay", "copy"):
        for size in ("8k", "64k", "4m"):
            script = "head -c 8000000 /dev/zero > big"
            with disk(f"size={size}") as small, replaying(script, small, kind) as project:
                assert "space" in project.ah("verify", "--json", statuses=(2,))[1]


def a_mount_in_the_checkout_gets_a_copy() -> None:
    script = "grep -q made out/file && echo harm > out/file; exit 1"
    with disk("size=16m") as temporary, replaying(script, temporary, "auto") as project:
        out = project.root / "out"
        out.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "tmpfs", out], check=True)
        project.write("out/file", "made")
        assert "in a copy" in project.ah("doctor", statuses=(1,))[1]
        project.ah("verify", statuses=(1,))
        assert project.read("out/file") == "made"
        subprocess.run(["umount", out], check=True)


def writes_go_to_memory_where_the_disk_is_an_overlay() -> None:
    with disk("size=16m") as layers:
        for name in ("lower", "upper", "work", "top"):
            (layers / name).mkdir()
        options = "lowerdir=lower,upperdir=upper,workdir=work,userxattr"
        subprocess.run(
            ["mount", "-t", "overlay", "-o", options, "x", "top"], cwd=layers, check=True
        )
        with replaying("echo harm > state; exit 1", layers / "top", "overlay") as project:
            project.ah("verify", statuses=(1,))
            assert project.read("state") == "good"


def a_killed_run_leaves_no_daemon_and_no_files() -> None:
    daemon = f"sleep\0{os.getpid()}0\0".encode()

    def is_running() -> bool:
        listing = subprocess.run(
            "cat /proc/[0-9]*/cmdline", shell=True, capture_output=True, check=False
        )
        return daemon in listing.stdout

    script = f"setsid sleep {os.getpid()}0 & wait"
    with disk("size=16m") as temporary, replaying(script, temporary, "overlay") as project:
        with project.start("verify") as verify:
            wait_until(is_running)
            verify.kill()
        wait_until(lambda: not is_running())
        project.ah("doctor", statuses=(1,))
        assert [path.name for path in temporary.glob("*/*")] == ["lock"]


for case in (
    a_full_disk_is_no_verdict,
    a_mount_in_the_checkout_gets_a_copy,
    writes_go_to_memory_where_the_disk_is_an_overlay,
    a_killed_run_leaves_no_daemon_and_no_files,
):
    case()
    print(case.__name__.replace("_", " "))
