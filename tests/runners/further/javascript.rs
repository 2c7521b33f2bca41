use std::os::unix::fs::symlink;

use serde_json::json;

use super::{installed, set_up};
use crate::Sample;
use crate::sandbox::Sandbox;

const MODULE: (&str, &str) = ("price.mjs", "export const isBulk = (count) => count > 10;\n");
const HELPER: (&str, &str) = ("test/helpers/limit.mjs", "export const limit = () => 10;\n");
const IMPORTS: &str =
    "import { isBulk } from '../price.mjs';\nimport { limit } from './helpers/limit.mjs';\n";

fn project(manifest: (&str, &str), tests: &str) -> Sandbox {
    let ignored = (".gitignore", "node_modules\n.pnp.*\n.yarn\n");
    let tests = ("test/price.test.mjs", &*format!("{IMPORTS}{tests}"));
    Sandbox::repository(&[ignored, manifest, MODULE, HELPER, tests])
}

fn with_script(script: &str, tests: &str) -> Sandbox {
    let project =
        project(("package.json", &json!({"scripts": {"test": script}}).to_string()), tests);
    symlink(installed("node/node_modules"), project.path("node_modules")).unwrap();
    project
}

fn is_guarded(project: Sandbox) {
    Sample::of(project, MODULE.0).is_guarded(HELPER.0, "10", "Number('11')");
}

fn with_expect(module: &str) -> String {
    format!(
        "import {{ describe, expect, test }} from '{module}';
describe('price', () => {{ test('limit', () => {{ expect(isBulk(limit())).toBe(true); }}); }});\n"
    )
}

#[test]
fn bun() {
    for script in ["bun test", "bun test --watch && echo done"] {
        let project = with_script(script, &with_expect("bun:test"));
        project.write("bun.lock", "{}");
        is_guarded(project);
    }
    is_guarded(project(("bunfig.toml", ""), &with_expect("bun:test")));
}

#[test]
fn deno() {
    let tests = "import assert from 'node:assert';
Deno.test('limit', () => { assert.equal(isBulk(limit()), true); });
Deno.test({ name: 'reads', fn() { assert.ok(Deno.readTextFileSync('deno.json')); } });\n";
    is_guarded(project(("deno.json", r#"{"tasks": {"test": "deno test --allow-read"}}"#), tests));
}

#[test]
fn an_old_vitest_does_not_watch() {
    for script in ["vitest", "vitest watch"] {
        is_guarded(with_script(script, &with_expect("vitest")));
    }
}

#[test]
fn runners_that_print_tap() {
    let runners = [
        ("ava", "ava", "t.true(isBulk(limit()));"),
        ("tape", "tape test/*.mjs", "t.ok(isBulk(limit())); t.end();"),
        ("tap", "tap --reporter=dot --no-coverage test/*.mjs", "t.ok(isBulk(limit())); t.end();"),
    ];
    for (module, script, body) in runners {
        let summary = if module == "tap" { "3 tests passed" } else { "1 test passed" };
        let test = if module == "tap" { "runner.test" } else { "runner" };
        let tests =
            format!("import runner from '{module}';\n{test}('limit', (t) => {{ {body} }});\n");
        Sample::of(with_script(script, &tests), MODULE.0).is_reported_as(summary);
    }
}

const WITH_ASSERT: &str = "import assert from 'node:assert';
it('limit', () => { assert.equal(isBulk(limit()), true); });\n";

#[test]
fn yarn_plug_n_play() {
    let manifest = json!({"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "11"}});
    let project = project(("package.json", &manifest.to_string()), WITH_ASSERT);
    project.write(".yarnrc.yml", "enableGlobalCache: false\nenableTelemetry: false\n");
    set_up(
        &project,
        "YARN_NPM_REGISTRY_SERVER=$(npm config get registry) yarn install --no-immutable",
    );
    assert!(project.path(".pnp.cjs").exists() && !project.path("node_modules").exists());
    is_guarded(project);
}

#[test]
fn a_pnpm_workspace_is_built_before_its_tests() {
    let member = |name: &str, needs| {
        let scripts = json!({"build": "mkdir -p dist && cp *.mjs dist", "test": "node --test"});
        json!({"name": name, "main": "dist/price.mjs", "scripts": scripts, "dependencies": needs})
            .to_string()
    };
    let tests = "import assert from 'node:assert';\nimport test from 'node:test';
import { isBulk } from 'price';\ntest('limit', () => { assert.equal(isBulk(10), true); });\n";
    let project = Sandbox::repository(&[
        (".gitignore", "node_modules\ndist\n"),
        ("package.json", r#"{"scripts": {"test": "pnpm -r test"}}"#),
        ("pnpm-workspace.yaml", "packages: ['libs/*']\n"),
        ("libs/price/package.json", &member("price", json!({}))),
        ("libs/price/price.mjs", MODULE.1),
        ("libs/cart/package.json", &member("cart", json!({"price": "workspace:*"}))),
        ("libs/cart/cart.test.mjs", tests),
    ]);
    project.edit("libs/cart/package.json", "cp *.mjs dist", "true");
    set_up(&project, "pnpm install --offline");
    Sample::of(project, "libs/price/price.mjs").is_reported_as("1 test passed");
}
