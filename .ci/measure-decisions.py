#!/usr/bin/env python3
"""Counts the questions that `ah review` asks about real commits that are blocked.

usage: measure-decisions.py AH CLONE... [--each N]

A CLONE is a scratch clone in a folder named OWNER+NAME: its working tree is moved from commit to
commit. From each, the first N commits are taken that fixtures/history/labels.tsv has for it and
that are still blocked. Every group is accepted, and `ah review` is run again until nothing is
open. No check is run, so the count includes the findings that a run would have settled.
"""

import argparse
import csv
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

LABELS = Path(__file__).resolve().parent.parent / "fixtures/history/labels.tsv"


def groups_accepted(command: list[str], clone: Path) -> int:
    """Answers `a` to every question of one `ah review`, the one for the reason included."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"a\n" * 500)
    ran = subprocess.run(command, cwd=clone, stdin=terminal, capture_output=True, check=False)
    os.close(keyboard)
    os.close(terminal)
    if ran.returncode not in (0, 1):
        raise SystemExit(ran.stderr.decode())
    return len(re.findall(rb"\[a\]ccept", ran.stderr))


def measure(ah: Path, clone: Path, commit: str) -> dict[str, int] | None:
    """None if the commit is not blocked."""
    subprocess.run(["git", "checkout", "-qf", "--detach", commit], cwd=clone, check=True)
    base = ["--base-ref", "HEAD^"]
    ran = subprocess.run(
        [ah, "inspect", "--json", *base], cwd=clone, capture_output=True, check=False
    )
    levels = [finding["level"] for finding in json.loads(ran.stdout)["findings"]]
    if "block" not in levels:
        return None
    first = groups_accepted([str(ah), "review", *base], clone)
    second = groups_accepted([str(ah), "review", *base], clone) if "review" in levels else 0
    shutil.rmtree(clone / ".agentic/accepted")
    return {
        "blocking findings": levels.count("block"),
        "open findings": levels.count("block") + levels.count("review"),
        "decisions": first,
        "decisions if no run settles anything": first + second,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ah", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=6)
    options = parser.parse_args()
    with LABELS.open() as file:
        labels = list(csv.DictReader(file, delimiter="\t"))

    rows: list[dict[str, int]] = []
    for clone in options.clones:
        enough = len(rows) + options.each
        for label in labels:
            if label["repository"] != clone.name.replace("+", "/") or len(rows) == enough:
                continue
            if row := measure(options.ah.resolve(), clone, label["commit"]):
                print(clone.name, label["commit"], *row.values(), flush=True)
                rows.append(row)
    print(f"{len(rows)} commits")
    for name in rows[0]:
        counts = sorted(row[name] for row in rows)
        median, ninetieth = counts[len(counts) // 2], counts[(len(counts) * 9 - 1) // 10]
        print(f"{name}: median {median}, 90th percentile {ninetieth}, most {counts[-1]}")


if __name__ == "__main__":
    main()
