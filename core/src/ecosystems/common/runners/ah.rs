//! `ah` itself, as a step of a workflow or a script.

use crate::engine::commands::{CommandLine, Program, Purpose};
use crate::engine::runner::Runner;
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Dialect, Options, Settings, Table, listed, options};
use crate::prelude::*;

pub(super) static RUNNER: Runner =
    Runner { recognises, launcher: Some("ah"), settings: Some(&SETTINGS), ..Runner::named("ah") };

static SETTINGS: Dialect = Dialect {
    options: Options { record_option, ..Options::USUAL },
    ..Dialect::new("ah", &[VOCABULARY])
};

const VOCABULARY: Table = &[
    (Tolerates, "trust-accepted"),
    (Skips, "help|h version|V"),
    (Only, "only"),
    (Unknown, "base-ref= signers= @"),
    (Harmless, "format= json color= fresh"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    let judges = matches!(
        (line.subcommand, line.rest.first().map(|word| word.as_str())),
        ("ci" | "verify" | "inspect", _)
            | ("attest", Some("verify"))
            | ("checks", Some("run" | "complete"))
    );
    (line.name == "ah" && judges).then_some(Program::Runner {
        runner: &RUNNER,
        purpose: Purpose::Judges,
        arguments: line.arguments,
    })
}

/// A change that is its own baseline has no findings, and brings its own policy.
fn record_option(name: &str, value: &str, settings: &mut Settings) {
    let names_the_change = matches!(value, "HEAD" | "@")
        || ["GITHUB_SHA", "GITHUB_HEAD_REF", "CI_COMMIT_SHA"].iter().any(|it| value.ends_with(it));
    let is_target = value.contains("GITHUB_BASE_REF") || value.contains("github.base_ref");
    match name {
        "--base-ref" if names_the_change => {
            settings.set_as(&format!("{name} {value}"), Tolerates, vec!["true".into()])
        }
        "--base-ref" if is_target => options::record_option(name, "the target branch", settings),
        "--base-ref" => {
            options::record_option(name, value.trim_start_matches("refs/remotes/"), settings)
        }
        _ => options::record_option(name, value, settings),
    }
}

/// The commands of a script that decide which commits `ah` will compare, without their options.
pub(super) fn choices_of_commits(script: &str) -> impl Iterator<Item = String> {
    script.split(['\n', ';', '&']).filter_map(|command| {
        let words = Vec::from_iter(command.split_whitespace().filter(|it| !it.starts_with('-')));
        let is_choice = |verb| listed("fetch checkout switch reset update-ref", verb);
        matches!(words[..], ["git", verb, ..] if is_choice(verb)).then(|| words.join(" "))
    })
}
