//! Cargo's manifest and configuration, and the files of the tools around it.

use super::super::commands::options;
use super::super::data::Value;
use super::super::patterns::Syntax;
use super::super::setting::{Meaning, Settings, is_off, listed};
use super::File;
use crate::integrity::Side;
use crate::prelude::*;

pub(super) fn read(file: File, settings: &mut Settings) -> Result<(), String> {
    let name = file.name();
    if name.extension == "yaml" {
        settings.set_all("", Value::from_yaml(file.text)?.at("behavior"));
        return Ok(());
    }
    let document = Value::from_toml(file.text)?;
    match name.stem {
        "Cargo" => manifest(file, &document, settings),
        "config" => configuration(&document, settings),
        "rust-toolchain" => settings.set("toolchain.path", document.at("toolchain.path").leaves()),
        "nextest" => {
            for (_, profile) in document.at("profile").entries() {
                settings.set_all("", profile);
            }
        }
        _ => document.entries().iter().for_each(|(_, run)| settings.set_all("", run)),
    }
    Ok(())
}

fn turned_off(table: &Value, key: &str) -> bool {
    table.find(key).is_some_and(|value| is_off(value.text()))
}

fn manifest(file: File, document: &Value, settings: &mut Settings) {
    let folder = file.path.parent();
    let baseline = super::super::project::Tree { side: Side::Before, ..file.tree };
    for kind in ["lib", "bin", "test"] {
        for target in document.at(kind).items() {
            let name = target.at("name").text();
            let usual = match kind {
                "lib" => vec!["src/lib.rs".into()],
                "bin" => vec![format!("src/bin/{name}.rs"), "src/main.rs".into()],
                _ => vec![format!("tests/{name}.rs"), format!("tests/{name}/main.rs")],
            };
            let given = target.at("path").leaves();
            let exists = |path: &&String| folder.resolve(path).is_some_and(|p| baseline.has(&p));
            // A target that the baseline lacks has no tests to lose.
            let Some(path) = given.iter().chain(&usual).find(exists) else { continue };
            let label = if kind == "lib" { kind.into() } else { format!("{kind}.{name}") };
            for key in ["test", "doctest", "harness"].iter().filter(|key| turned_off(target, key)) {
                settings.switch_on(&format!("{label}.{key} = false"), Meaning::Skips);
            }
            if kind == "test" {
                let features = target.at("required-features").leaves();
                let default = document.at("features.default").leaves();
                let missing = features.into_iter().filter(|name| !default.contains(name)).collect();
                settings.set_as(&format!("{label}.required-features"), Meaning::Filter, missing);
                // A target that is pointed elsewhere no longer finds the file of its name.
                if let Some(hidden) = usual.iter().find(exists).filter(|_| !given.is_empty())
                    && given.iter().all(|given| given.trim_start_matches("./") != hidden)
                {
                    let hidden = vec![hidden.clone()];
                    settings.set_as(
                        &format!("{label}.path"),
                        Meaning::Excludes(Syntax::Path),
                        hidden,
                    );
                }
            } else if !usual.contains(path) || given.iter().any(|given| given != path) {
                settings.set_as(&format!("{label}.path"), Meaning::Eases, given.clone());
            }
        }
    }
    if turned_off(document, "package.autotests") {
        undeclared_tests(file, document, settings);
    }
    settings.set_as(
        "workspace.members",
        Meaning::Members,
        document.at("workspace.members").leaves(),
    );
    settings.set("workspace.default-members", document.at("workspace.default-members").leaves());
    settings.set_as(
        "features.default",
        Meaning::Tightens,
        document.at("features.default").leaves(),
    );
    profiles(document, settings);
    let lists = ["dev-dependencies", "dependencies", "patch.crates-io"];
    for (name, source) in lists.iter().flat_map(|list| document.at(list).entries()) {
        let is_judge = listed("pretty_assertions assert_matches approx rstest test-case", name);
        if is_judge && source.get("version").is_none() {
            settings.set_as(name, Meaning::Replaces, source.at("path").leaves());
        }
    }
}

/// Without `autotests`, a file in `tests/` runs only if a target names it or takes it as a module.
fn undeclared_tests(file: File, document: &Value, settings: &mut Settings) {
    let folder = file.path.parent();
    let roots: Vec<_> = (document.at("test").items().iter())
        .filter_map(|target| match target.get("path") {
            Some(path) => folder.resolve(path.text()),
            None => folder.resolve(format!("tests/{}.rs", target.at("name").text())),
        })
        .collect();
    let code: String = roots.iter().filter_map(|root| file.tree.text(root)).collect();
    let tests = file.tree.change.trees.files_in(file.tree.side, &folder.join("tests"));
    let left_out = tests.iter().filter(|path| !roots.contains(path)).filter_map(|path| {
        let name = str::from_utf8(path.name()).ok()?;
        let is_module = code.contains(&format!("mod {};", name.strip_suffix(".rs")?));
        (!is_module).then(|| format!("tests/{name}"))
    });
    settings.set_as("package.autotests", Meaning::Excludes(Syntax::Path), left_out.collect());
}

fn profiles(document: &Value, settings: &mut Settings) {
    for profile in ["profile.dev", "profile.test"] {
        for key in ["debug-assertions", "overflow-checks"] {
            settings.set(key, document.at(profile).at(key).leaves());
        }
    }
}

fn configuration(document: &Value, settings: &mut Settings) {
    let words = |value: &Value| options::split(&value.leaves().join(" "));
    let targets = document.at("target").entries();
    for (target, table) in targets {
        // A binary for a foreign machine has always needed something to start it.
        let is_foreign = ["wasm", "none", "thumb", "riscv", "android", "ios", "uefi", "avr"]
            .iter()
            .any(|foreign| target.contains(foreign) && !target.contains("not("));
        if !is_foreign {
            let runner = table.find("runner").map(|runner| runner.leaves().join(" "));
            settings.set("runner", runner.into_iter().collect());
        }
    }
    for table in targets.iter().map(|(_, table)| table).chain([document.at("build")]) {
        for key in ["rustc", "rustdoc", "rustc-wrapper", "rustc-workspace-wrapper"] {
            let wrappers = table.at(key).leaves().into_iter().filter(|name| name != "sccache");
            settings.set(key, wrappers.collect());
        }
        let flags = [words(table.at("rustflags")), words(table.at("rustdocflags"))].concat();
        let marks = ["cfg", "assertions", "overflow", "--test", "--no-run"];
        if flags.iter().any(|flag| marks.iter().any(|mark| flag.contains(mark))) {
            settings.set_as("rustflags", Meaning::Eases, vec![flags.join(" ")]);
        }
    }
    for (name, value) in document.at("env").entries() {
        settings.set(&format!("${name}"), value.get("value").unwrap_or(value).leaves());
    }
    // Cargo refuses an alias for a command of its own, but not for one that is installed.
    for (alias, command) in document.at("alias").entries() {
        if listed("nextest llvm-cov tarpaulin insta", alias) {
            settings.set_as(&format!("alias.{alias}"), Meaning::Replaces, command.leaves());
        }
    }
    profiles(document, settings);
}
