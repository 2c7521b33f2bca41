//! RSpec.

use super::project::{self, Library};
use super::{canary, simplecov};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::Name;
use crate::engine::commands::{Program, Step};
use crate::engine::runner::{
    Folder, Grounds, Proposed, Quirks, ReportFlags, ReportVariable, Request, Runner, RunnerFile,
    reporting,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, Syntax, Table,
    listed, options,
};
use crate::engine::syntax::words;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("rspec").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(|file| {
        matches!(file.whole, ".rspec" | ".rspec-local").then_some(RunnerFile::Settings)
    }),
    settings: Some(&SETTINGS),
    propose,
    report_flags: Some(|_| ReportFlags::new(ReportFormat::RspecJson, REPORT_FLAGS)),
    report_variable: Some(ReportVariable {
        format: ReportFormat::RspecJson,
        name: "SPEC_OPTS",
        value: "--format progress --format json '--out={report}'",
        unless: "--out",
    }),
    select: Some(select),
    selects_cheaply: true,
    canary: canary::for_rspec,
    quirks: Quirks {
        other_titles,
        unexpected_pass: &["No error was raised", "since it is pending, but it passed"],
        ..Quirks::NONE
    },
    ..Runner::named("RSpec")
};

const REPORT_FLAGS: &[&str] = &["--format", "progress", "--format", "json", "--out={report}"];

pub(super) static SETTINGS: Dialect = Dialect {
    options: Options { record_option, record_variable, ..Options::USUAL },
    files: Some(SettingFiles::new(".rspec .rspec-local", Precedence::Layered, read)),
    collects: Collects { unless_widened: &["spec"], ..Collects::new("rb", &["**/*_spec.rb"]) },
    ..Dialect::new("RSpec", &[VOCABULARY, simplecov::VOCABULARY, VARIABLES])
};

/// The settings of `RSpec.configure` go by the same names.
const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "@ default-path"),
    (Selects(Syntax::Name), "pattern|P"),
    (Excludes(Syntax::Name), "exclude-pattern"),
    (Filter, "tag|t example|e example-matches|E"),
    (Skips, "dry-run only-failures next-failure|n version|v help|h init bisect"),
    (Tolerates, "!failure-exit-code= !error-exit-code="),
    (Tightens, "fail-if-no-examples"),
    (Plugs, "require|r"),
    (SearchPath, "I"),
    (ConfigFile, "options|O"),
    (Harmless, "format|f= out|o= deprecation-out= color colour force-color tty backtrace|b"),
    (Harmless, "profile|p order= seed= warnings|w fail-fast no-fail-fast no-color no-profile drb"),
];

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    if file.text.contains("<%") {
        return Err("it is a template".into());
    }
    let lines = file.text.lines().filter(|line| !line.trim_start().starts_with('#'));
    options::read(&lines.flat_map(options::split).collect::<Vec<_>>(), settings);
    Ok(Section::Present)
}

pub(super) fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "--tag" | "-t" if let Some(tag) = value.strip_prefix('~') => {
            settings.set(name, vec![format!("not {tag}")]);
        }
        _ if name.ends_with("pattern") && !value.contains('{') => {
            settings.set(name, value.split(',').map(|it| it.trim().into()).collect());
        }
        // The count after `--profile`.
        "@" if value.parse::<u32>().is_ok() => {}
        _ => options::record_option(name, value, settings),
    }
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "SPEC_OPTS" => options::read(&options::split(value), settings),
        "SPEC" => record_option("@", value, settings),
        _ => options::record_variable(name, value, settings),
    }
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    let is_there = |name: &&str| project::library(folder, name) == Some(Library::RSpec);
    let options =
        options::split(&folder.text(".rspec").unwrap_or_default().replace(['\n', '='], " "));
    let chosen = options.iter().skip_while(|it| *it != "--default-path").nth(1).map(String::as_str);
    let Some(place) = chosen.into_iter().chain(["spec", "test", ""]).find(is_there) else { return };
    let check = |arguments: Vec<String>, proposed: &mut Proposed| {
        let mut check = folder.check("rspec", &[&["rspec"], REPORT_FLAGS].concat());
        let is_whole = arguments.iter().all(|word| word == "spec" || word.starts_with("--tag"));
        // RSpec then reads no options from the home folder, which might leave tests out.
        check.argv.extend(folder.has(".rspec").then(|| "--options=.rspec".into()));
        check.argv.extend(arguments);
        if is_whole && folder.lists("spec/system") && has_browser(folder) {
            check.argv.push("--exclude-pattern=spec/system/**/*_spec.rb".into());
        }
        project::bundled(folder, reporting(ReportFormat::RspecJson, check), proposed)
    };
    const KEPT: &str = "--tag= -t= --pattern= -P= --exclude-pattern= --default-path= -I= @";
    let picks_few =
        |options: &Settings| options.values("tag").iter().any(|it| !it.starts_with("not "));
    for stated in folder.stated_in_full(&RUNNER, picks_few) {
        let check = check(stated.arguments(folder, KEPT), proposed);
        proposed.add_stated(check, stated);
    }
    let named = match place {
        _ if folder.has(".rspec") => None,
        "test" => Some("test".into()),
        "" => Some(".".into()),
        _ => None,
    };
    let check = check(Vec::from_iter(named), proposed);
    proposed.add(Grounds::Usual, check, "there are specs for RSpec");
}

fn has_browser(folder: &Folder) -> bool {
    let gems = folder.text("Gemfile").unwrap_or_default();
    ["selenium", "cuprite", "playwright"].iter().any(|name| gems.contains(name))
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["--fail-fast"]);
    arguments.append(&["--no-fail-fast"]);
    for name in &request.selection.names {
        arguments.append(&[format!("--example={name}")]);
    }
    request.name_files(arguments);
}

/// The call of shared examples stands for tests of any name, and `its` makes up a name.
fn other_titles(path: &ProjectPath, _: &str, source: &str) -> Vec<String> {
    const UNNAMED: &str =
        "it_behaves_like it_should_behave_like include_examples include_context its";
    let is_unnamed = words(source).next().is_some_and(|first| listed(UNNAMED, first));
    Vec::from_iter((is_unnamed && Name::of(path).extension == "rb").then(String::new))
}
