//! SimpleCov, whose settings are calls in the code that starts it.

use crate::ecosystems::ruby::Ruby;
use crate::engine::language::Syntax as _;
use crate::engine::runner::{Coverage, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Precedence, Section, SettingFiles, Settings, Table,
};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| (file.whole == ".simplecov").then_some(RunnerFile::Settings)),
    settings: Some(&SETTINGS),
    coverage: Some(Coverage {
        directives: &[":nocov:"],
        clues: &[":nocov:"],
        heeds_after: |start| start == "#",
        far_reaching: &[":nocov:"],
        customary: &["spec", "test", "vendor"],
        measures: "rb",
        ..Coverage::NONE
    }),
    ..Runner::named("SimpleCov")
};

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(".simplecov", Precedence::FirstOnly, read)),
    collects: Collects::new("rb", &[]),
    ..Dialect::new("SimpleCov", &[VOCABULARY])
};

pub(super) const VOCABULARY: Table =
    &[(Threshold, "minimum_coverage minimum_coverage_by_file"), (Unmeasured, "add_filter")];

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let root = Ruby.parse(file.path, file.text).map_err(|cause| cause.to_string())?;
    root.descendants().for_each(|node| record(node, settings));
    Ok(Section::Present)
}

/// Records `node` if it is a call that sets one of these.
pub(super) fn record(node: &Node, settings: &mut Settings) {
    let name = node.callee().text.as_str();
    if !name.starts_with("minimum_coverage") && name != "add_filter" {
        return;
    }
    match node.argument(0) {
        table if table.kind == Kind::Map => table.children.iter().for_each(|pair| {
            settings.set(&format!("{name}.{}", pair.key().text), vec![value(pair.value())]);
        }),
        given => settings.set(name, vec![value(given)]),
    }
}

/// A setting's value, or a mark that only a run can tell it.
pub(super) fn value(node: &Node) -> String {
    match node.kind {
        Kind::Text | Kind::Number | Kind::Constant | Kind::Regex => node.text.clone(),
        _ => node.descendants().fold("$code".into(), |all: String, it| all + "_" + &it.text),
    }
}
