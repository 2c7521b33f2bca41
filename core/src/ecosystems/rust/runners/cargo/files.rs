//! Cargo's manifest and configuration, and the files of the tools around it.

use crate::engine::settings::{
    File, Meaning, Section, Settings, Syntax, Tree, Value, is_off, listed, options,
};
use crate::prelude::*;

pub(super) fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let name = file.name();
    if name.extension == "yaml" {
        settings.set_all("", Value::from_yaml(file.text)?.at("behavior"));
        return Ok(Section::Present);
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
    Ok(Section::Present)
}

fn turned_off(table: &Value, key: &str) -> bool {
    table.find(key).is_some_and(|value| is_off(value.text()))
}

fn target(
    file: File,
    kind: &str,
    target: &Value,
    default_features: &[String],
    settings: &mut Settings,
) {
    let name = target.at("name").text();
    let usual = match kind {
        "lib" => vec!["src/lib.rs".into()],
        "bin" => vec![format!("src/bin/{name}.rs"), "src/main.rs".into()],
        _ => vec![format!("tests/{name}.rs"), format!("tests/{name}/main.rs")],
    };
    let given = target.get("path").map(|path| path.text().trim_start_matches("./").to_owned());
    // Only a file that both sides have can lose its tests here.
    let stays = |path: &&String| {
        let path = file.path.parent().resolve(path);
        path.is_some_and(|path| Tree::both(file.tree.change).iter().all(|tree| tree.has(&path)))
    };
    let (own, found) = (given.as_ref().filter(stays), usual.iter().find(stays));
    let label = if kind == "lib" { kind.into() } else { format!("{kind}.{name}") };
    match (&given, found) {
        // A target that is pointed elsewhere no longer finds the file of its name.
        (Some(given), Some(found)) if given != found && kind != "bin" => {
            let meaning =
                if kind == "test" { Meaning::Excludes(Syntax::Path) } else { Meaning::Eases };
            settings.set_as(&format!("{label}.path"), meaning, vec![found.clone()]);
        }
        (Some(given), None) if own.is_some() && kind == "test" && !is_discovered(given) => {
            settings.switch_on(&format!("the target for {given}"), Meaning::Widens);
        }
        _ => {}
    }
    if given.as_ref().map_or(found, |_| own).is_none() {
        return;
    }
    for key in ["test", "doctest", "harness"].iter().filter(|key| turned_off(target, key)) {
        settings.switch_on(&format!("{label}.{key} = false"), Meaning::Skips);
    }
    let mut features = target.at("required-features").leaves();
    features.retain(|name| !default_features.contains(name));
    let meaning = if kind == "test" { Meaning::Filter } else { Meaning::Eases };
    settings.set_as(&format!("{label}.required-features"), meaning, features);
}

fn is_discovered(path: &str) -> bool {
    matches!(path.split('/').collect::<Vec<_>>().as_slice(), ["tests", _] | ["tests", _, "main.rs"])
}

fn manifest(file: File, document: &Value, settings: &mut Settings) {
    let default_features = document.at("features.default").leaves();
    for kind in ["lib", "bin", "test"] {
        for each in document.at(kind).items() {
            target(file, kind, each, &default_features, settings);
        }
    }
    for key in
        ["package.autolib", "package.autobins"].into_iter().filter(|key| turned_off(document, key))
    {
        settings.switch_on(key, Meaning::Eases);
    }
    if document.at("workspace.members").leaves().iter().any(|member| member.contains('*')) {
        settings.set_as(
            "workspace.exclude",
            Meaning::Excludes(Syntax::Path),
            document.at("workspace.exclude").leaves(),
        );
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
    settings.set_as("features.default", Meaning::Tightens, default_features);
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
        for key in
            ["rustc", "rustdoc", "rustc-wrapper", "rustc-workspace-wrapper", "linker", "target"]
        {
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
