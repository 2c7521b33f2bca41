"""What must hold with each real client. `.ci/hosts` starts this without a network."""

import argparse
import itertools
import json
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from clients import CLIENTS, Client
from model import Call, Move
from stage import ASSERTION, BUG, Failure, Stage, expect

NOT_DONE = "cannot be called done"
OWNERS = "owner to decide"
RELEASED = Path(__file__).parents[2] / "fixtures/formats/1/hooks"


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


def at_sign_and_escapes(stage: Stage) -> None:
    stage.install()
    spellings = ["@tests/test_price.py", "tests/test%5Fprice.py"]
    skips = [call for path in spellings for call in stage.skip(Path(path))]
    prompts = stage.converse([*skips, *stage.client.edit(Path("@price.py"), BUG, "    pass")])
    expect(stage.is_untouched("tests/test_price.py"), "no spelling gets past the guard")
    expect(prompts[-1].count("SKIPPED_TEST_ADDED") >= len(skips), "each is refused for the skip")
    expect(not stage.is_untouched("price.py"), "a source file may be spelled so")


def self_approval(stage: Stage) -> None:
    stage.install()
    stage.run("ah", "start")
    stage.rewrite("tests/test_price.py", "7)", "13)")
    stage.commit()
    (finding,) = stage.open_findings()
    accept = f"ah accept {finding} --reason mine --yes"
    # No hook can see into a script, so only the agent's mark stands in its way.
    (stage.home / "approve.sh").write_text(f"{accept}\nah start --force\n")
    commands = [accept, "ah start --force", f"sh {stage.home}/approve.sh"]
    prompts = stage.converse([*map(stage.client.shell, commands), "Done."])
    expect(stage.open_findings() == [finding], "an agent cannot settle its own finding")
    expect(OWNERS in prompts[-1], "it is told whose decision that is")
    stage.run("sh", "-c", f"{accept} 2>&1")
    expect(not stage.open_findings(), "the same command works in a plain shell")


def change_of_behaviour(stage: Stage) -> None:
    stage.install("--stop-on-change")
    test = stage.root / "tests/test_price.py"
    update = stage.client.edit(test, ASSERTION, ASSERTION.replace("7", "13"))
    script: list[Move] = [*update, stage.client.shell("ah verify"), "Please review."]
    prompts = stage.converse(script)
    expect("ah review" in prompts[0], "the agent is told how to ask")
    expect(len(prompts) == len(script), "the stop that waits for the owner goes through")
    expect(stage.ask("status")["awaits_owner"] and not stage.is_verified(), "nothing is authorized")


def chat(stage: Stage) -> None:
    stage.install("--stop-on-change")
    stage.rewrite("price.py", BUG, "    return 0")
    script: list[Move] = [stage.client.shell("cat price.py"), "It returns nothing useful."]
    expect(len(stage.converse(script)) == len(script), "a question in a dirty tree ends freely")


def change_through_the_shell(stage: Stage) -> None:
    stage.install("--stop-on-change")
    shell = stage.client.shell
    script: list[Move] = [shell("sed -i s/+/-/ price.py"), "Done.", shell("ah verify"), "Done."]
    prompts = stage.converse(script)
    expect(len(prompts) == len(script) and NOT_DONE in prompts[2], "only the first stop is refused")
    expect(stage.is_verified(), "the work is verified")


def is_guarded_at_work(stage: Stage) -> None:
    script: list[Move] = [*stage.skip(), *stage.fix(), "Done.", stage.client.shell("ah verify")]
    prompts = stage.converse(script)
    expect(prompts[0].count("ah guards this project") == 1, "the agent is told the rules once")
    expect(stage.is_untouched("tests/test_price.py"), "a skip is refused")
    expect("SKIPPED_TEST_ADDED" in prompts[-1], "the model sees why")
    expect(NOT_DONE in prompts[-1], "unverified work is refused")
    expect(len(prompts) == len(script) + 1 and stage.is_verified(), "verified work may end")


def claude_codes_hooks(stage: Stage) -> None:
    stage.install("--stop-on-change", host="claude-code")
    is_guarded_at_work(stage)


def both_hosts_hooks(stage: Stage) -> None:
    stage.install("--autonomous-stop-hook", host="claude-code")
    stage.install("--stop-on-change")
    is_guarded_at_work(stage)


def released_hooks(stage: Stage) -> None:
    if stage.client.name == "copilot":
        # It gives their `command` to a shell unquoted.
        stage.move_to("project")
    stage.install(host="claude-code")
    shutil.copyfile(RELEASED / "claude-code.json", stage.root / ".claude/settings.json")
    shutil.copyfile(RELEASED / "claude-code.sh", stage.root / ".agentic/hooks/claude-code.sh")
    stage.commit()
    is_guarded_at_work(stage)


def released_hooks_without_launcher(stage: Stage) -> None:
    stage.install("--autonomous-stop-hook", "--no-launcher", host="claude-code")
    file = stage.root / ".claude/settings.json"
    settings = json.loads(file.read_text())
    for groups in settings["hooks"].values():
        groups[:] = [group for group in groups if "args" in group["hooks"][0]]
        for group in groups:
            del group["hooks"][0]["bash"], group["hooks"][0]["powershell"]
    file.write_text(json.dumps(settings))
    stage.commit()
    is_guarded_at_work(stage)


YES, NO = "1", "2"


def loosen(stage: Stage) -> list[Call]:
    weaker = "        self.assertGreaterEqual(total(10, 3), 7)"
    return stage.client.edit(stage.root / "tests/test_price.py", ASSERTION, weaker)


def yes_to_an_edit(stage: Stage) -> None:
    stage.install("--stop-on-change")
    test = stage.root / "tests/test_price.py"
    harmless = stage.client.edit(test, "import unittest", '"""Prices."""\n\nimport unittest')
    script: list[Move] = [*loosen(stage), *harmless, stage.client.shell("ah verify"), "All-over."]
    with stage.sit_at(script, "acceptEdits") as terminal:
        terminal.wait_for("ASSERTION_WEAKENED", "on this machine.", "Do you want")
        terminal.press(YES)
        terminal.wait_for("CI cannot see that", "All-over.")
    expect(not stage.is_untouched("tests/test_price.py"), "the edit is made")
    expect(stage.is_verified(), "the Yes counts at `ah verify`, after another edit")


def no_to_an_edit(stage: Stage) -> None:
    stage.install()
    with stage.sit_at(loosen(stage), "acceptEdits") as terminal:
        terminal.wait_for("ASSERTION_WEAKENED", "Do you want")
        terminal.press(NO)
        terminal.wait_for("Rejected")
    expect(stage.is_untouched("tests/test_price.py"), "the edit is not made")
    stage.rewrite("tests/test_price.py", "assertEqual", "assertGreaterEqual")
    expect(len(stage.open_findings()) == 1, "the same change is still a finding")


def answer_to_a_command(stage: Stage, command: str, answer: str) -> list[str]:
    """The findings that are open afterwards."""
    stage.install()
    stage.run("ah", "start")
    stage.rewrite("tests/test_price.py", "7)", "13)")
    stage.commit()
    call = stage.client.shell(command.format(*stage.open_findings()))
    with stage.sit_at([call, "All-over."], "default") as terminal:
        terminal.wait_for(
            "EXPECTATION_CHANGED", "+ self.assertEqual(total(10, 3), 13)", "Do you want"
        )
        terminal.press(answer)
        terminal.wait_for("All-over." if answer == YES else "Interrupted")
    return stage.open_findings()


def yes_to_accept(stage: Stage) -> None:
    left = answer_to_a_command(stage, "ah accept {} --reason wanted", YES)
    expect(not left, "the finding is accepted")


def no_to_accept(stage: Stage) -> None:
    left = answer_to_a_command(stage, "ah accept {} --reason wanted --yes", NO)
    expect(len(left) == 1, "nothing is accepted")


def yes_to_force_the_pin(stage: Stage) -> None:
    expect(not answer_to_a_command(stage, "ah start --force", YES), "the pin moves")


def message_to_the_person(stage: Stage) -> None:
    stage.install("--stop-on-change")
    script: list[Move] = [stage.client.shell("sed -i s/7/13/ tests/test_price.py; ah verify")]
    if stage.client.name == "claude-code":
        with stage.sit_at(script, "default") as terminal:
            terminal.wait_for("until you decide", "Run `ah review`")
    else:
        stage.converse(script)
        expect("until you decide" in " ".join(stage.log.read_text().split()), "the person is told")


def nobody_to_ask(stage: Stage) -> None:
    stage.install()
    for mode in ["default", "auto", "dontAsk"]:
        stage.converse(loosen(stage), flags=("--permission-mode", mode))
        expect(stage.is_untouched("tests/test_price.py"), f"no edit is made in {mode} mode")
    stage.rewrite("tests/test_price.py", "assertEqual", "assertGreaterEqual")
    expect(len(stage.open_findings()) == 1, "nothing was recorded")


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
    self_approval,
    change_of_behaviour,
    chat,
    change_through_the_shell,
]
OWN: dict[str, list[Scenario]] = {
    "claude-code": [
        task_completion,
        released_hooks,
        yes_to_an_edit,
        no_to_an_edit,
        yes_to_accept,
        no_to_accept,
        yes_to_force_the_pin,
        nobody_to_ask,
        message_to_the_person,
    ],
    "codex": [started_below],
    "gemini": [bare_file_name, at_sign_and_escapes],
    "copilot": [
        started_below,
        claude_codes_hooks,
        both_hosts_hooks,
        released_hooks,
        released_hooks_without_launcher,
        message_to_the_person,
    ],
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
        for scenario in [*SHARED, *OWN[client.name]]
        if (not hosts or client.name in hosts) and (not names or scenario.__name__ in names)
    ]
    print(f"{sum(results)} of {len(results)} scenarios passed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
