//! Turns what the settings analyser saw into detections, for the rules that read it.

use super::Detection;
use crate::analysis::Facts;
use crate::analysis::settings::{Alteration, Excerpt, Extent, Impact, Site};
use crate::document::Code;
use crate::engine::Change;
use crate::engine::settings::ARGUMENTS;
use crate::prelude::*;

/// A rule's sentence for an impact. `None` if it is another rule's.
pub(super) type Wording = fn(&Impact) -> Option<String>;

/// A detection for each certain alteration that `wording` has a sentence for.
pub(super) fn certain(
    change: &Change,
    facts: &Facts,
    code: Code,
    wording: Wording,
) -> Vec<Detection> {
    detections(change, facts.settings.alterations.iter().filter(|it| it.is_certain), code, wording)
}

pub(super) fn detections<'a>(
    change: &Change,
    alterations: impl Iterator<Item = &'a Alteration>,
    code: Code,
    wording: Wording,
) -> Vec<Detection> {
    let detection = |it: &Alteration| Some(at(change, code, &it.site, wording(&it.impact)?));
    let mut seen = BTreeSet::new();
    let is_first = |it: &Detection| seen.insert((it.path.clone(), it.line, it.message.clone()));
    alterations.filter_map(detection).filter(is_first).collect()
}

pub(super) fn at(change: &Change, code: Code, site: &Site, message: String) -> Detection {
    let showing = |Excerpt { line, before, after }: &Excerpt, detection| Detection {
        line: *line,
        before: before.clone(),
        after: after.clone(),
        diff: Vec::new(),
        ..detection
    };
    let path = &site.path;
    match &site.extent {
        Extent::File => Detection::of_file(code, change.trees, path, message),
        Extent::Entry(excerpt) => showing(excerpt, Detection::new(code, path, message)),
        Extent::Code(excerpt) => {
            showing(excerpt, Detection::of_file(code, change.trees, path, message))
        }
    }
}

/// A sentence about the setting called `name`.
pub(super) fn about(name: &str, predicate: &str) -> String {
    match name {
        ARGUMENTS => format!("the list of tests to run {predicate}"),
        name => format!("`{name}` {predicate}"),
    }
}
