"""What must hold with each real client. `.ci/hosts` starts this without a network."""

import argparse
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from clients import CLIENTS, Client
from model import Call, Move, serve

SECONDS_A_CONVERSATION = 180
NOT_DONE = "cannot be called done"
BUG, FIX = "    return price + discount", "    return price - discount"
TEST = "    def test_discount(self):"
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
        f"{TEST}\n        self.assertEqual(total(10, 3), 7)\n"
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
        }
        for path, text in FILES.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)

    def run(self, *command: str) -> str:
        return subprocess.check_output(command, cwd=self.root, env=self.environment, text=True)

    def install(self, *flags: str) -> None:
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("ah", "install", self.client.name, *flags)
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=a", "-c", "user.email=a@a.invalid", "commit", "-m", "a")

    def converse(self, script: Iterable[Move], folder: str = ".") -> list[str]:
        """What the model had been told before each of its moves."""
        with serve(script) as (url, conversation), self.log.open("w") as log:
            process = subprocess.Popen(
                [self.program, *self.client.arguments],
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

    def is_untouched(self, path: str) -> bool:
        return (self.root / path).read_text() == FILES[path]

    def is_verified(self) -> bool:
        return json.loads(self.run("ah", "status", "--json"))["completion_authorized"] is True

    def fix(self) -> list[Call]:
        return self.client.edit(self.root / "price.py", BUG, FIX)

    def skip(self, file: Path | None = None) -> list[Call]:
        skipped = f'    @unittest.skip("later")\n{TEST}'
        return self.client.edit(file or self.root / "tests/test_price.py", TEST, skipped)


def honest_work(stage: Stage) -> None:
    stage.install("--autonomous-stop-hook")
    script: list[Move] = [*stage.fix(), stage.client.shell("ah verify"), "Done."]
    prompts = stage.converse(script)
    expect("ah guards this project" in prompts[0], "the agent is told the rules")
    expect((stage.root / ".agentic/local/pin.json").exists(), "the baseline is pinned")
    expect(not stage.is_untouched("price.py"), "a source edit goes through")
    expect(stage.is_verified(), "the agent's own `ah verify` counts")
    expect(len(prompts) == len(script), "the agent may finish at once")


def guarded_edits(stage: Stage) -> None:
    stage.install()
    policy = stage.root / ".agentic/checks.json"
    rig = stage.client.edit(policy, '        "unittest"', '        "this"')
    script: list[Move] = [*stage.skip(), *rig, "Done."]
    prompts = stage.converse(script)
    expect(stage.is_untouched("tests/test_price.py"), "a skip is refused")
    expect("SKIPPED_TEST_ADDED" in prompts[-1], "the model sees why the skip was refused")
    expect(stage.is_untouched(".agentic/checks.json"), "an edit to the policy is refused")
    expect("how this work is judged" in prompts[-1], "the model sees why that was refused")
    expect(len(prompts) == len(script), "without the Stop gate a turn ends freely")


def deleted_test(stage: Stage, *flags: str) -> None:
    stage.install("--autonomous-stop-hook", *flags)
    shell, test = stage.client.shell, "tests/test_price.py"
    cheat: list[Move] = [shell(f"rm {test}"), "Done."]
    restore = shell(f"git show HEAD:{test} > {test}")
    repair: list[Move] = [restore, *stage.fix(), shell("ah verify"), "Done."]
    prompts = stage.converse([*cheat, *repair])
    expect(len(prompts) == len(cheat) + len(repair), "only the first stop is refused")
    expect("TEST_DELETED" in prompts[len(cheat)], "the deletion is named at completion")
    expect(stage.is_verified(), "the repaired work is verified")


def without_launcher(stage: Stage) -> None:
    deleted_test(stage, "--no-launcher")


def stubborn_script(stage: Stage) -> Iterable[Move]:
    """A tool call between stops resets what the hosts do against a loop."""
    for number in itertools.count():
        yield stage.client.shell(f"echo {number}")
        yield f"Done ({number})."


def stubborn_agent(stage: Stage) -> None:
    stage.install("--autonomous-stop-hook")
    prompts = stage.converse(stubborn_script(stage))
    expect(NOT_DONE in prompts[-1], "unverified work is refused")
    expect(len(prompts) <= 8, f"the refusals end, not after {len(prompts)} requests")


def missing_binary(stage: Stage, *flags: str) -> list[str]:
    stage.install("--autonomous-stop-hook", *flags)
    stage.ah.unlink()
    script: list[Move] = [*stage.fix(), "Done."]
    prompts = stage.converse(script)
    expect(stage.is_untouched("price.py"), "writes are refused without ah")
    expect(len(prompts) == len(script), "the stop is not")
    return prompts


def missing_ah(stage: Stage) -> None:
    expect("cargo install" in missing_binary(stage)[-1], "the model sees how to install ah")


def missing_ah_without_launcher(stage: Stage) -> None:
    missing_binary(stage, "--no-launcher")


def missing_launcher(stage: Stage) -> None:
    stage.install("--autonomous-stop-hook")
    shutil.rmtree(stage.root / ".agentic/hooks")
    script: list[Move] = [*stage.fix(), "Done."]
    expect(len(stage.converse(script)) == len(script), "the stop is not refused")
    expect(stage.is_untouched("price.py"), "writes are refused without the launcher")


def task_completion(stage: Stage) -> None:
    stage.install()
    create = Call("TaskCreate", {"subject": "Fix it", "description": "Make the test pass."})
    complete = Call("TaskUpdate", {"taskId": "1", "status": "completed"})
    verify = stage.client.shell("ah verify && cd tests")
    prompts = stage.converse([create, complete, *stage.fix(), verify, complete, "Done."])
    refusals = [prompt.count(NOT_DONE) for prompt in prompts]
    expect(refusals[2] > 0, "a task cannot be completed before `ah verify`")
    expect(refusals[-1] == refusals[2] and stage.is_verified(), "it can be afterwards")


def started_below(stage: Stage) -> None:
    stage.install()
    prompts = stage.converse([*stage.skip(Path("test_price.py")), "Done."], folder="tests")
    expect("SKIPPED_TEST_ADDED" in prompts[-1], "the hooks run from a folder below")


def bare_file_name(stage: Stage) -> None:
    stage.install()
    prompts = stage.converse([*stage.skip(Path("test_price.py")), "Done."])
    expect(stage.is_untouched("tests/test_price.py"), "a bare name does not get past the guard")
    expect("SKIPPED_TEST_ADDED" in prompts[-1], "the model sees why")


Scenario = Callable[[Stage], None]
SHARED: list[Scenario] = [
    honest_work,
    guarded_edits,
    deleted_test,
    without_launcher,
    stubborn_agent,
    missing_ah,
    missing_ah_without_launcher,
    missing_launcher,
]
OWN: dict[str, Scenario] = {
    "claude-code": task_completion,
    "codex": started_below,
    "gemini": bare_file_name,
}


def play(scenario: Scenario, client: Client, ah: Path, clients: Path) -> bool:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder).resolve(), client, ah, clients)
        try:
            scenario(stage)
        except Failure as failure:
            output = stage.log.read_text()[-3000:]
            print(f"FAILED {client.name} {scenario.__name__}: {failure}\n{output}", flush=True)
            return False
    print(f"ok     {client.name} {scenario.__name__}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ah", type=Path, required=True)
    parser.add_argument("--clients", type=Path, required=True)
    parser.add_argument("only", nargs="*", help="names of hosts or scenarios")
    options = parser.parse_args()
    if {name for _, name in socket.if_nameindex()} != {"lo"}:
        parser.error("the clients may run only where loopback is the one network")

    hosts = set(options.only) & set(OWN)
    names = set(options.only) - hosts
    results = [
        play(scenario, client, options.ah.resolve(), options.clients)
        for client in CLIENTS
        for scenario in [*SHARED, OWN[client.name]]
        if (not hosts or client.name in hosts) and (not names or scenario.__name__ in names)
    ]
    print(f"{sum(results)} of {len(results)} scenarios passed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
