//! Follows a command into the scripts of a `package.json`.

use super::package::script_pattern;
use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, Walker, join};
use crate::engine::settings::{Patterns, Syntax, Value, listed};
use crate::prelude::*;

pub(super) fn follow(
    walker: &mut Walker,
    words: &[String],
    arguments: &[String],
    context: &Context,
) {
    let mut context = context.clone();
    let is_npm =
        words.first().is_some_and(|program| program.ends_with("npm") && !program.ends_with("pnpm"));
    let (mut name, mut passed, mut is_explicit, mut is_workspace) =
        (None, Vec::new(), false, false);
    let mut arguments = arguments.iter();
    while let Some(word) = arguments.next() {
        let (option, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(a, b)| (a, Some(b)));
        match option {
            "--" => passed.extend(arguments.by_ref().cloned()),
            _ if name.is_some() && !(is_npm && word.starts_with('-')) => passed.push(word.clone()),
            "--prefix" | "-C" | "--dir" | "--cwd" => {
                let folder = attached.or_else(|| Some(arguments.next()?.as_str()));
                context.folder =
                    folder.and_then(|f| context.folder.resolve(f)).unwrap_or(context.folder);
            }
            "-r" | "--recursive" | "--filter" | "-F" | "-w" | "--workspace" | "--workspaces"
            | "-ws" | "workspace" | "workspaces" => is_workspace = true,
            "run" | "run-script" => is_explicit = true,
            _ if word.starts_with('-') => {}
            "t" | "tst" => name = Some("test"),
            _ => name = Some(word.as_str()),
        }
    }
    let Some(name) = name else { return };
    let builtin = "install i ci add remove update audit publish pack link config cache version";
    if !is_explicit && listed(builtin, name) {
        return;
    }
    let Some((path, manifest)) = manifest_in(walker, &context.folder).filter(|_| !is_workspace)
    else {
        return walker.opaque(words, &words.join(" "), &context);
    };
    if manifest.at("scripts").get(name).is_some() {
        package_script(walker, &manifest, name, &passed, &context.through(&path));
    } else if let Some(pattern) = script_pattern(name) {
        for (name, _) in
            manifest.at("scripts").entries().iter().filter(|it| pattern.is_match(&it.0))
        {
            package_script(walker, &manifest, name, &passed, &context.through(&path));
        }
    } else if !is_explicit && !is_npm && name != "test" {
        walker.start(&[&[name.to_owned()], passed.as_slice()].concat(), &context);
    }
}

/// For npm-run-all and the like, whose arguments are patterns for the names of scripts.
pub(in super::super) fn follow_matching(
    walker: &mut Walker,
    _: &[String],
    names: &[String],
    context: &Context,
) {
    let Some((path, manifest)) = manifest_in(walker, &context.folder) else { return };
    for wanted in names.iter().filter(|name| !name.starts_with('-')) {
        let mut words = wanted.split(' ').filter(|word| *word != "--").map(String::from);
        let pattern = words.next().unwrap_or_default().replace(':', "/");
        let passed: Vec<_> = words.collect();
        let Some(pattern) = Patterns::new(Syntax::Path, &[format!("{pattern}/.")]) else {
            continue;
        };
        for (name, _) in manifest.at("scripts").entries() {
            if pattern.matches(&format!("/{}/.", name.replace(':', "/"))) {
                package_script(walker, &manifest, name, &passed, &context.through(&path));
            }
        }
    }
}

/// Each argument is a command, or `npm:` and a pattern.
pub(super) fn follow_each(
    walker: &mut Walker,
    _: &[String],
    commands: &[String],
    context: &Context,
) {
    for command in commands {
        let line =
            command.strip_prefix("npm:").map_or(command.clone(), |name| format!("run-s {name}"));
        walker.script(&line, context);
    }
}

fn manifest_in(walker: &Walker, folder: &ProjectPath) -> Option<(ProjectPath, Value)> {
    let path = folder.join("package.json");
    let manifest = Value::from_json(&walker.tree.text(&path)?).ok()?;
    Some((path, manifest))
}

fn package_script(
    walker: &mut Walker,
    manifest: &Value,
    name: &str,
    passed: &[String],
    context: &Context,
) {
    let mut context = walker.enter(&["npm", "run"], name, BTreeMap::new(), context);
    let variable =
        |(key, value): &(String, Value)| (format!("npm_package_config_{key}"), value.text().into());
    context.variables.extend(manifest.at("config").entries().iter().map(variable));
    for (stage, passed) in [("pre", &[][..]), ("", passed), ("post", &[])] {
        if let Some(script) = manifest.at("scripts").get(&format!("{stage}{name}")) {
            walker.script(&format!("{} {}", script.text(), join(passed)), &context);
        }
    }
}
