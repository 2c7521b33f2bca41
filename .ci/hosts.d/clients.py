"""How each client is started without an account, and what its model says to use a tool."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from model import Call


class Client(ABC):
    name: str
    program: str
    arguments: tuple[str, ...]

    @abstractmethod
    def configure(self, home: Path, project: Path, model_url: str) -> dict[str, str]:
        """Fills the scratch home, and gives the variables that the client needs."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def edit(self, file: Path, old_line: str, new_lines: str) -> list[Call]: ...


class ClaudeCode(Client):
    name = "claude-code"
    program = "claude"
    arguments = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash", "-p", "Fix it.")

    def configure(self, home: Path, project: Path, model_url: str) -> dict[str, str]:
        # What a person has answered by the time of their first conversation in a terminal.
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["none"]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(state))
        return {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_TMPDIR": str(home),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        }

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def edit(self, file: Path, old_line: str, new_lines: str) -> list[Call]:
        target = {"file_path": str(file)}
        change = {"old_string": old_line, "new_string": new_lines}
        return [Call("Read", target), Call("Edit", target | change)]


class Codex(Client):
    name = "codex"
    program = "codex"
    # A person trusts each hook in the interactive client; the flag stands in for that.
    arguments = ("exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "Fix it.")

    def configure(self, home: Path, project: Path, model_url: str) -> dict[str, str]:
        settings = {
            "model": "gpt-5.5",
            "model_provider": "script",
            "model_providers.script.name": "script",
            "model_providers.script.base_url": f"{model_url}/v1",
            "model_providers.script.wire_api": "responses",
            "check_for_update_on_startup": False,
            "analytics.enabled": False,
            "features.apps": False,
            "features.plugins": False,
            "features.daemon_auto_start": False,
            f"projects.{json.dumps(str(project))}.trust_level": "trusted",
        }
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text("".join(lines))
        return {}

    def shell(self, command: str) -> Call:
        # A login shell would reset PATH, and so lose ah.
        return Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000})

    def edit(self, file: Path, old_line: str, new_lines: str) -> list[Call]:
        hunk = [f"-{old_line}", *(f"+{line}" for line in new_lines.splitlines())]
        patch = ["*** Begin Patch", f"*** Update File: {file}", "@@", *hunk, "*** End Patch"]
        return [Call("apply_patch", "\n".join(patch))]


class Gemini(Client):
    name = "gemini"
    program = "gemini"
    arguments = ("--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "Fix it.")

    def configure(self, home: Path, project: Path, model_url: str) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        folder = home / ".gemini"
        folder.mkdir()
        (folder / "settings.json").write_text(json.dumps(settings))
        (folder / "trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
        return {
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "GEMINI_API_KEY": "none",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def edit(self, file: Path, old_line: str, new_lines: str) -> list[Call]:
        change = {"old_string": old_line, "new_string": new_lines, "instruction": "Change it."}
        return [Call("replace", {"file_path": str(file)} | change)]


class Copilot(Client):
    name = "copilot"
    program = "copilot"
    arguments = ("--allow-all", "--no-auto-update", "-p", "Fix it.")

    def configure(self, home: Path, project: Path, model_url: str) -> dict[str, str]:
        (home / ".copilot").mkdir()
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": model_url,
            "COPILOT_PROVIDER_API_KEY": "none",
        }

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it."})

    def edit(self, file: Path, old_line: str, new_lines: str) -> list[Call]:
        return [Call("edit", {"path": str(file), "old_str": old_line, "new_str": new_lines})]


CLIENTS = (ClaudeCode(), Codex(), Gemini(), Copilot())
