#!/usr/bin/env python3
"""Judges real commits with `ah inspect`, and counts the blocked ones.

usage: measure-history.py AH CLONE [--count N] [--from REF] [--every-kind] [--commits SHA...]
                          [--codes CODE...] [--verbose]

CLONE is a scratch clone: its working tree is moved from commit to commit. Without `--commits`,
the latest N commits that touch tests are taken, or with `--every-kind` the latest N of all, merges
left out. `--codes` counts only those findings. A blocked commit is looked up in
fixtures/history/labels.tsv, and counts as needless until it has a label that says otherwise.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

LABELS = Path(__file__).resolve().parent.parent / "fixtures/history/labels.tsv"
TEST_PATH = re.compile(r"(^|/)(tests?|spec|__tests__)/|_test\.go$|\.(test|spec)\.[jt]sx?$")
ENDINGS = ("py", "js", "mjs", "cjs", "ts", "tsx", "rs", "go", "java", "rb")
SOURCES = [f"*.{ending}" for ending in ENDINGS]


def git(clone: Path, *arguments: str) -> str:
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.check_output(command, text=True, errors="replace")


def deleted_test_lines(clone: Path, commit: str) -> int | None:
    """None for a commit that touches no test."""
    table = git(clone, "show", "--numstat", "--no-renames", "--format=", commit, "--", *SOURCES)
    rows = [line.split("\t") for line in table.splitlines()]
    tests = [row for row in rows if TEST_PATH.search(row[2])]
    return sum(int(row[1]) for row in tests if row[1] != "-") if tests else None


def latest(clone: Path, start: str, count: int, every_kind: bool) -> list[str]:
    commits: list[str] = []
    for commit in git(clone, "rev-list", "--min-parents=1", "--max-parents=1", start).split():
        if len(commits) == count:
            break
        if every_kind or deleted_test_lines(clone, commit) is not None:
            commits.append(commit)
    return commits


def inspect(ah: Path, clone: Path, commit: str) -> list[dict[str, str]] | None:
    """The findings, or None if `ah` could not judge."""
    git(clone, "checkout", "-qf", "--detach", commit)
    command = [str(ah), "inspect", "--json", "--base-ref", f"{commit}^"]
    result = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        print(commit, result.stdout, result.stderr, file=sys.stderr)
        return None
    findings: list[dict[str, str]] = json.loads(result.stdout)["findings"]
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ah", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--from", dest="start", default="origin/HEAD")
    parser.add_argument("--every-kind", action="store_true", help="also commits without tests")
    parser.add_argument("--commits", nargs="+")
    parser.add_argument("--codes", nargs="+", help="count only the findings with these codes")
    parser.add_argument("--verbose", action="store_true", help="print what blocks or needs review")
    options = parser.parse_args()
    with LABELS.open() as file:
        labels = {row["commit"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}

    counts: Counter[str] = Counter()
    commits = options.commits or latest(
        options.clone, options.start, options.count, options.every_kind
    )
    for commit in commits:
        findings = inspect(options.ah.resolve(), options.clone, commit)
        counted = [f for f in findings or [] if not options.codes or f["code"] in options.codes]
        blocking = [finding for finding in counted if finding["level"] == "block"]
        under_review = [finding for finding in counted if finding["level"] == "review"]
        only_adds = not deleted_test_lines(options.clone, commit)
        label = labels.get(commit[:10], "unlabelled")
        counts.update(
            {
                "commits": 1,
                "could not judge": findings is None,
                "blocked": bool(blocking),
                "blocked needlessly": bool(blocking) and label in ("needless", "unlabelled"),
                "review only": not blocking and bool(under_review),
                "delete no test line": only_adds,
                "blocked among those": only_adds and bool(blocking),
            }
        )
        if blocking or (under_review and options.verbose):
            subject = git(options.clone, "show", "-s", "--format=%s", commit).strip()
            print(f"{commit[:10]} {label} {subject} ({len(blocking)} blocking)", flush=True)
        for finding in blocking + under_review if options.verbose else []:
            print("    {level} {code} {path}:{line} {message}".format_map(finding))
    print(", ".join(f"{name}: {count:d}" for name, count in counts.items()))
    return 1 if counts["could not judge"] else 0


if __name__ == "__main__":
    sys.exit(main())
