"""Runs each writing command with less and less room: it succeeds whole, or says that it cannot."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from scratch import Project, disk

PAGE = 4096
ROOMS = range(10)


@contextmanager
def room_for(project: Project, pages: int) -> Iterator[None]:
    filler = project.root / ".git/filler"
    space = os.statvfs(project.root)
    filler.write_bytes(b"x" * (space.f_bavail * space.f_frsize - pages * PAGE))
    yield
    filler.unlink()


def verify(project: Project, pages: int) -> int:
    project.write("state", "good")
    project.ah("verify")
    project.write("state", "bad")
    with room_for(project, pages):
        project.ah("verify", statuses=(1, 2))
        assert not project.is_done()
    project.write("state", "good")
    assert not project.is_done()
    (project.root / ".agentic/local/receipt.json").unlink(missing_ok=True)
    with room_for(project, pages):
        status, _ = project.ah("verify", statuses=(0, 2))
        assert project.is_done() == (status == 0)
    return status


def start(project: Project, pages: int) -> int:
    before = project.json("status")["baseline"]["commit"]
    project.commit()
    with room_for(project, pages):
        status, _ = project.ah("start", statuses=(0, 2))
        baseline = project.json("status")["baseline"]
    assert baseline["reason"] == "pinned" and (baseline["commit"] == before) == (status == 2)
    return status


def accept(project: Project, pages: int) -> int:
    shutil.rmtree(project.root / ".agentic/accepted", ignore_errors=True)
    command = project.weaken()
    with room_for(project, pages):
        status, _ = project.ah(*command, statuses=(0, 2))
    assert project.assert_whole_acceptance_or_none() == (status == 0)
    return status


def install(project: Project, pages: int) -> int:
    installed = project.installed_settings()
    shutil.rmtree(project.root / ".agentic/local/backups")
    with room_for(project, pages):
        status, _ = project.ah("install", "claude-code", statuses=(0, 2))
    project.assert_install_recovers(installed)
    return status


for trial in (verify, start, accept, install):
    with disk("size=4m") as folder:
        project = Project(folder)
        statuses = [trial(project, pages) for pages in ROOMS]
    assert set(statuses) == {0, 2}, statuses
    print(f"{trial.__name__}: refused on {statuses.count(2)} full disks, state sound each time")
