#!/usr/bin/env python3
"""Counts the projects of a table in fixtures/first-run for which `ah init` chooses the right suites.

It is right if each suite of the project's row has a required check, and no other check is required.
CLONES holds a clone of each project, at the row's commit, as OWNER+NAME. Nothing of theirs is run.
"""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path


def required_checks(ah: Path, clone: Path) -> list[tuple[str, str]]:
    """The folder and the command of each."""
    if (clone / ".agentic").exists():
        raise SystemExit(f"{clone} has a policy already")
    try:
        written = subprocess.run([ah, "init", "--json"], cwd=clone, check=True, capture_output=True)
    finally:
        shutil.rmtree(clone / ".agentic", ignore_errors=True)
    checks = json.loads(written.stdout)["policy"]["checks"]
    return [(check["cwd"], " ".join(check["argv"])) for check in checks if check["required"]]


def faults(suites: list[str], checks: list[tuple[str, str]]) -> list[str]:
    found, needless = [], set(checks)
    for suite in suites:
        folders, pattern = suite.removeprefix("?").split(" ", 1)
        fitting = [it for it in checks if it[0] in folders.split("|") and re.search(pattern, it[1])]
        if not fitting and not suite.startswith("?"):
            found.append(f"lacks {suite}")
        needless -= set([it for it in fitting if it in needless][:1] or fitting[:1])
    return found + [
        f"has {folder} {command.splitlines()[0]}" for folder, command in sorted(needless)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ah", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("table", type=Path)
    arguments = parser.parse_args()
    lines = arguments.table.read_text().splitlines()
    rows = [line.split("\t") for line in lines if line[0] != "#"]
    right = 0
    for project, commit, *suites in rows:
        clone = arguments.clones / project.replace("/", "+")
        head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=clone, text=True)
        if not head.startswith(commit):
            raise SystemExit(f"{clone} is not at {commit}")
        found = faults(suites, required_checks(arguments.ah.resolve(), clone))
        right += not found
        print(f"{project}: {'; '.join(found) or 'right'}")
    print(f"{right} of {len(rows)}")


if __name__ == "__main__":
    main()
