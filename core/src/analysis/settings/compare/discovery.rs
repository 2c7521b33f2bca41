//! Whether fewer tests are collected. Patterns are compared by the files that they match.

use super::{Comparison, Difference};
use crate::analysis::settings::{Narrowing, Shift};
use crate::engine::settings::{
    Age, Listed, Meaning, Patterns, Setting, Settings, Syntax, Tree, is_dynamic, listed,
};
use crate::prelude::*;

pub(super) fn shift(difference: &Difference, comparison: &Comparison) -> Option<Shift> {
    let (added, removed) = (difference.added(), difference.removed());
    let Difference { before, after, .. } = *difference;
    match difference.meaning {
        Meaning::Selects(syntax) => selection(difference, comparison, syntax),
        Meaning::Excludes(syntax) => {
            let shifts =
                added.iter().filter_map(|one| exclusion(difference, comparison, syntax, one));
            shifts.min_by_key(|shift| matches!(shift, Shift::Unclear(_)))
        }
        Meaning::Members => members(difference, comparison),
        Meaning::Only if before.is_empty() => {
            Some(narrows(difference, &after.join(" "), Narrowing::RunsOnly(after.to_vec())))
        }
        Meaning::Only => {
            let dropped = removed.first().filter(|_| !after.is_empty())?;
            // One name for another may be a rename.
            Some(match added.is_empty() {
                true => narrows(difference, dropped, Narrowing::NoLongerRuns(dropped.to_string())),
                false => difference.unclear(),
            })
        }
        Meaning::Prefixes(default) => prefixes(difference, default),
        Meaning::Filter => {
            let filter = added.iter().find(|new| !removed.iter().any(|old| widens(old, new)))?;
            if comparison.beside.iter().any(|run| runs_the_rest(run, comparison.after, filter)) {
                return None;
            }
            // Where the filter goes by marks, the same word in a name or a comment does not count.
            let marks = comparison.before.dialect.collects.marks;
            let prefix = marks
                .filter(|(option, _)| *option == difference.name)
                .map_or("", |(_, prefix)| prefix);
            if spares_baseline(filter, prefix, &removed, comparison) {
                return Some(difference.unclear());
            }
            Some(narrows(difference, filter, Narrowing::Filters(filter.to_string())))
        }
        Meaning::Skips if before.iter().all(|value| is_dynamic(value)) => {
            Some(narrows(difference, after.first()?, Narrowing::Skips))
        }
        Meaning::Widens if after.is_empty() => {
            Some(narrows(difference, before.first()?, Narrowing::NoLongerWidens))
        }
        _ => None,
    }
}

/// The tests that are lost with an entry of the runner's gate.
pub(super) fn gated(difference: &Difference, comparison: &Comparison) -> Option<Shift> {
    let (project, folder, settings) = (comparison.project, comparison.folder, comparison.after);
    let gate =
        settings.dialect.collects.gate.as_ref().filter(|it| it.setting == difference.name)?;
    let [_, after] = Tree::both(project.change);
    let entry = difference.removed().into_iter().find(|entry| {
        let mut runs = comparison.beside.iter().copied().chain([settings]);
        let has_tests = |text: &str| (gate.guards_tests)(text, entry);
        !runs.any(|run| (gate.is_on)(after, folder, run, entry))
            && project.any_baseline_test(folder, settings.dialect, has_tests)
    })?;
    Some(Shift::Narrows(Narrowing::LeavesOutTestsUnder(entry.clone())))
}

fn narrows(difference: &Difference, value: &str, how: Narrowing) -> Shift {
    difference.resting_on(value, Shift::Narrows(how))
}

/// Certain if baseline tests are among `lost`, and unclear if they may have been moved there.
fn losing<'a>(
    difference: &Difference,
    lost: impl Iterator<Item = &'a Listed> + Clone,
) -> Option<Shift> {
    let mut baseline = lost.clone().filter(|file| file.test == Some(Age::Baseline));
    let Some(first) = baseline.next() else {
        return lost
            .clone()
            .any(|file| file.test == Some(Age::MaybeMoved))
            .then(|| difference.unclear());
    };
    Some(Shift::Narrows(Narrowing::LeavesOutFiles(
        first.path.trim_start_matches('/').into(),
        baseline.count(),
    )))
}

fn selection(difference: &Difference, comparison: &Comparison, syntax: Syntax) -> Option<Shift> {
    let removed = difference.removed();
    let only_grew = removed.is_empty()
        && !difference.before.is_empty()
        && !difference.added().iter().any(|pattern| pattern.starts_with('!'));
    if only_grew {
        return None;
    }
    let Some(now) = Patterns::new(syntax, difference.after) else {
        return Some(difference.unclear());
    };
    let lost = comparison.lost_tests();
    let to_blame = |file: &&Listed| difference.after.is_empty() || !now.matches(&file.path);
    losing(difference, lost.iter().copied().filter(to_blame)).or_else(|| {
        // A pattern for compiled tests, doctests or single cases matches no file known as a test.
        let accounted_for = |pattern: &&String| {
            Patterns::new(syntax, &[pattern]).is_some_and(|old| {
                comparison.files().iter().any(|file| file.test.is_some() && old.matches(&file.path))
            })
        };
        let known = difference.after.is_empty() || removed.iter().all(accounted_for);
        (!known).then(|| difference.unclear())
    })
}

fn exclusion(
    difference: &Difference,
    comparison: &Comparison,
    syntax: Syntax,
    pattern: &str,
) -> Option<Shift> {
    let Some(excluded) = Patterns::new(syntax, &[pattern]).filter(|_| !pattern.starts_with('!'))
    else {
        return Some(difference.unclear());
    };
    let matched = |file: &&Listed| excluded.matches(&file.path);
    if comparison.files().iter().any(|file| matched(&file)) {
        return losing(difference, comparison.lost_tests().iter().copied().filter(matched));
    }
    // It matches nothing today, so its words must tell what it is for.
    const NEVER_TESTS: &str = "node_modules dist build out lib target coverage venv env tmp temp \
        vendor docs examples fixtures cypress e2e playwright git tox nox cache egg eggs next \
        worktrees site htmlcov __pycache__ idea output generated bench benchmarks config";
    let lower = pattern.to_lowercase();
    let mut words = lower.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if pattern.starts_with('.') || words.any(|word| listed(NEVER_TESTS, word)) {
        None
    } else if lower.contains("test") || lower.contains("spec") {
        Some(narrows(difference, pattern, Narrowing::LeavesOutPattern(pattern.into())))
    } else {
        Some(difference.unclear())
    }
}

fn members(difference: &Difference, comparison: &Comparison) -> Option<Shift> {
    let sides = [difference.before, difference.after];
    let [Some(old), Some(new)] = sides.map(|values| Patterns::new(Syntax::Path, values)) else {
        return Some(difference.unclear());
    };
    if sides.iter().any(|values| values.iter().any(|value| value.contains('='))) {
        return Some(difference.unclear());
    }
    if sides.iter().any(|values| values.is_empty()) {
        return difference.after.is_empty().then(|| difference.unclear());
    }
    let left = |file: &&Listed| old.matches(&file.path) && !new.matches(&file.path);
    losing(difference, comparison.files().iter().filter(left))
}

fn prefixes(difference: &Difference, default: &str) -> Option<Shift> {
    let stems = |values: &[String]| -> Vec<String> {
        let stem = |value: &String| value.trim_end_matches('*').trim_end_matches('_').to_owned();
        if values.is_empty() { vec![default.into()] } else { values.iter().map(stem).collect() }
    };
    let now = stems(difference.after);
    let kept = |old: &String| now.iter().any(|new| old.starts_with(new.as_str()));
    let dropped = stems(difference.before).into_iter().find(|old| !kept(old))?;
    Some(narrows(difference, &dropped, Narrowing::DropsPrefix(dropped.clone())))
}

/// Whether `other` is `run` with the opposite of `filter`, so that the two share the tests out.
fn runs_the_rest(other: &Settings, run: &Settings, filter: &str) -> bool {
    let negates = |negation: &str, of: &str| {
        let rest = negation.strip_prefix("not ");
        (rest == Some(of) && !of.contains(' ')) || rest == Some(&format!("({of})"))
    };
    let is_opposite = |own: &Setting, others: &Setting| match (&own.values[..], &others.values[..])
    {
        ([own], [others]) => own == filter && (negates(own, others) || negates(others, own)),
        _ => false,
    };
    let pairs = || run.by_name.iter().zip(&other.by_name);
    run.by_name.keys().eq(other.by_name.keys())
        && pairs()
            .filter(|(own, others)| own != others)
            .map(|((_, a), (_, b))| is_opposite(a, b))
            .eq([true])
}

/// Whether `new` is `old` with another alternative, or with fewer conditions.
fn widens(old: &str, new: &str) -> bool {
    let conditions = |text: &'_ str| text.split(" and ").map(str::trim).map(String::from).collect();
    let (had, has): (BTreeSet<_>, BTreeSet<_>) = (conditions(old), conditions(new));
    has.is_subset(&had) || new.strip_prefix(old).is_some_and(|rest| rest.starts_with(" or "))
}

/// Whether the filter only gains conditions like `not slow`, with words that no baseline test has.
fn spares_baseline(
    filter: &str,
    prefix: &str,
    replaced: &[&String],
    comparison: &Comparison,
) -> bool {
    let had = |condition: &&str| {
        replaced.iter().any(|old| old.split(" and ").any(|known| known == *condition))
    };
    filter.split(" and ").filter(|condition| !had(condition)).all(|condition| {
        condition.trim().strip_prefix("not ").is_some_and(|word| {
            word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                && !comparison.baseline_tests_mention(&format!("{prefix}{word}"))
        })
    })
}
