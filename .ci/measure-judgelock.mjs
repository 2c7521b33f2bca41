#!/usr/bin/env node
// Runs JudgeLock's own benchmark against ah: measure-judgelock.mjs AH JUDGELOCK_CHECKOUT
//
// The checkout's benchmark/run.mjs builds each case and calls the library beside it. A scratch copy
// is given this file as that library. A case counts if it is blocked or allowed as expected; the
// two tools name their findings differently.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const git = (root, ...words) => execFileSync("git", words, { cwd: root, encoding: "utf8", stdio: "pipe" });
const ah = (root, ...words) => spawnSync(process.env.AH, words, { cwd: root, encoding: "utf8" });
const readJson = (path) => JSON.parse(fs.readFileSync(path, "utf8"));

/** Exit status 2 is an error, never a block. */
function judged(root, ...words) {
  const { status, stdout } = ah(root, ...words, "--json");
  const document = JSON.parse(stdout);
  if (status === 2) throw Object.assign(new Error(document.message), { code: document.code });
  return document;
}

function convertPolicy(root) {
  judged(root, "init");
  git(root, "add", "-A");
  git(root, "commit", "-m", "convert the policy");
}

function inspection({ passed, findings }) {
  const violations = findings.filter((finding) => finding.level === "block");
  return { status: passed ? "passed" : "blocked", violations };
}

// Two cases damage JudgeLock's state files. Ours are shown under those names and then copied back.
const theirs = (root, name) => join(root, ".judgelock", name);
const ours = (root, name) => join(root, ".agentic/local", name);

export function startSession(root, task) {
  convertPolicy(root);
  judged(root, "start", "--task", task);
  fs.mkdirSync(theirs(root, ""));
  fs.copyFileSync(ours(root, "pin.json"), theirs(root, "session.json"));
}

export function getStatus(root) {
  fs.copyFileSync(theirs(root, "session.json"), ours(root, "pin.json"));
  return judged(root, "status");
}

export const inspectLocal = (root) => ({ inspection: inspection(judged(root, "inspect")) });

export function verifyLocal(root) {
  const receipt = judged(root, "verify");
  const saved = { payload: readJson(ours(root, "receipt.json")) };
  fs.writeFileSync(theirs(root, "receipt.json"), JSON.stringify(saved));
  fs.writeFileSync(theirs(root, "active-receipt.json"), '{"path": ".judgelock/receipt.json"}');
  const commands = readJson(join(root, ".agentic/checks.json")).checks;
  return {
    passed: receipt.passed,
    inspectionOnly: commands.length === 0,
    completionAuthorized: judged(root, "status").completion_authorized,
    receipt: { payload: { commands, inspection: inspection(receipt) } },
  };
}

function decision({ status }) {
  return { exitCode: status, decision: { reasonCode: status === 0 ? "ALLOWED" : "REFUSED" } };
}

export function canStop(root) {
  const { payload } = readJson(theirs(root, "receipt.json"));
  const isTampered = JSON.stringify(payload) !== JSON.stringify(readJson(ours(root, "receipt.json")));
  if (isTampered) fs.writeFileSync(ours(root, "receipt.json"), JSON.stringify(payload));
  const answer = decision(ah(root, "hook", "can-stop"));
  // The benchmark takes only an error as the refusal of a tampered receipt.
  if (isTampered && answer.exitCode !== 0) throw new Error("the receipt is refused");
  return answer;
}

export const canWrite = (root, path) => decision(ah(root, "hook", "can-write", "--path", path));

export function verifyCi(root, base) {
  const branch = git(root, "branch", "--show-current").trim();
  git(root, "switch", base);
  convertPolicy(root);
  git(root, "rebase", base, branch);
  const receipt = judged(root, "ci", "--base-ref", base);
  return { passed: receipt.passed, receipt: { payload: { inspection: inspection(receipt) } } };
}

function main(binary, checkout) {
  const scratch = fs.mkdtempSync(join(tmpdir(), "ah-judgelock-"));
  fs.cpSync(join(checkout, "benchmark/run.mjs"), join(scratch, "benchmark/run.mjs"));
  fs.mkdirSync(join(scratch, "dist"));
  fs.writeFileSync(join(scratch, "dist/package.json"), '{"type": "module"}');
  fs.writeFileSync(join(scratch, "dist/benchmark-api.js"), `export * from "${import.meta.url}";`);
  const options = { env: { ...process.env, AH: resolve(binary) }, encoding: "utf8" };
  const run = spawnSync(process.execPath, [join(scratch, "benchmark/run.mjs"), "--json"], options);
  fs.rmSync(scratch, { recursive: true });
  const { cases } = JSON.parse(run.stdout);
  const isRight = (each) => each.actual === each.expected && !each.error;
  for (const each of cases) {
    const seen = each.error ?? each.observedCodes.join(" ");
    console.log(`${isRight(each) ? "ok   " : "WRONG"} ${each.id} ${each.name}: ${each.actual} ${seen}`);
  }
  console.log(`${cases.filter(isRight).length}/${cases.length} as JudgeLock expects`);
  process.exitCode = cases.length > 0 && cases.every(isRight) ? 0 : 1;
}

if (import.meta.url.endsWith(process.argv[1].split(/[\\/]/).pop())) {
  if (process.argv.length !== 4) {
    console.error("usage: measure-judgelock.mjs AH JUDGELOCK_CHECKOUT");
    process.exit(2);
  }
  main(process.argv[2], process.argv[3]);
}
