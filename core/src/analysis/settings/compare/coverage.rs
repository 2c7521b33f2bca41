//! Whether less coverage is asked for, or less code is measured.

use super::{Comparison, Difference};
use crate::analysis::settings::Shift;
use crate::ecosystems::runners::registry;
use crate::engine::runner::RunnerRegistry;
use crate::engine::settings::{Meaning, Patterns, Settings, Syntax, listed, number};
use crate::prelude::*;

pub(super) fn threshold(difference: &Difference) -> Option<Shift> {
    let old = difference.before.last()?;
    let fell = || Shift::ThresholdFell { from: old.clone(), to: difference.after.last().cloned() };
    let Some(new) = difference.after.last() else {
        return (number(old) != Some(0.0)).then(fell);
    };
    match (number(old), number(new)) {
        // A negative number says how many lines may be uncovered.
        (Some(from), Some(to)) if from < 0.0 && to > 0.0 => Some(difference.unclear()),
        (Some(from), Some(to)) => (to < from || (from < 0.0 && to == 0.0)).then(fell),
        _ => Some(difference.unclear()),
    }
}

/// Without a threshold, it does no harm to switch coverage off.
pub(super) fn switch(comparison: &Comparison) -> Option<Shift> {
    let Comparison { before, after, beside, .. } = comparison;
    let measures = |run: &&Settings| run.with_meaning(Meaning::Measures).is_some();
    if !measures(before) || beside.iter().chain([after]).any(measures) {
        return None;
    }
    // One that is gone has a finding of its own.
    let threshold = before.threshold().and(after.threshold())?;
    Some(Shift::StopsMeasuring(format!("{} = {}", threshold.written, threshold.values.join(", "))))
}

pub(super) fn exclusion(difference: &Difference, comparison: &Comparison) -> Option<Shift> {
    let registry = registry();
    let is_customary = |pattern: &str| is_customary(pattern, &registry);
    let added = difference.added();
    let mut excluded = added.iter().filter_map(|pattern| match difference.meaning {
        Meaning::Unmeasured => Some(pattern.as_str()).filter(|pattern| !pattern.starts_with('!')),
        _ => pattern.strip_prefix('!'),
    });
    if let Some(pattern) = excluded.find(|pattern| !is_customary(pattern)) {
        return Some(difference.resting_on(pattern, Shift::ExcludesFromCoverage(pattern.into())));
    }
    if difference.meaning == Meaning::Unmeasured || difference.after.is_empty() {
        return None;
    }
    // Sources are named as paths or as modules, so both are looked for at any depth.
    let sides = [difference.before, difference.after].map(|values| {
        let wanted = values.iter().filter(|value| !value.starts_with('!') && *value != "true");
        Patterns::new(Syntax::Name, &wanted.collect::<Vec<_>>())
    });
    let [Some(old), Some(new)] = sides else { return Some(difference.unclear()) };
    let mut code = comparison.files().iter().filter(|file| {
        let extension = file.path.rsplit('.').next().unwrap_or_default();
        file.test.is_none()
            && registry.coverage_tools().any(|tool| listed(tool.measures, extension))
    });
    let lost = code.find(|file| {
        old.matches(&file.path) && !new.matches(&file.path) && !is_customary(&file.path)
    })?;
    // Without a list, tools measure only what the tests load, which a diff does not show.
    (!difference.before.is_empty())
        .then(|| Shift::NoLongerMeasures(lost.path.trim_start_matches('/').into()))
}

/// Whether a pattern is one that projects leave out as a matter of course.
fn is_customary(pattern: &str, registry: &RunnerRegistry) -> bool {
    const WORDS: &str = "test tests __tests__ testing spec specs e2e conftest fixtures mocks \
        __mocks__ __fixtures__ node_modules dist build coverage venv site docs examples stories \
        bench benchmark benchmarks migrations __repr__ __debug__ pragma";
    let mut words = pattern.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let mut marks =
        registry.coverage_tools().flat_map(|tool| tool.never_run.iter().chain(tool.customary));
    words.any(|word| listed(WORDS, word) || word.starts_with("test_") || word.ends_with("_test"))
        || marks.any(|mark| pattern.contains(mark))
}
