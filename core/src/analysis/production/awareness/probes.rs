//! Code that asks whether it is under test.
//!
//! A question has two halves: something that tells how the program is run, and a sign of a test
//! run to look for in it. Neither alone is one.

use super::{Awareness, Subject, Trick, is_among, texts};
use crate::analysis::production::Strength;
use crate::analysis::production::decisions::{Effect, decisions};
use crate::analysis::production::edits::{Version, extent};
use crate::base::path::ProjectPath;
use crate::engine::language::{Means, Probe};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::Term;
use crate::prelude::*;

enum Clue {
    /// Only a test run has it.
    OfRunner(String),
    /// A project may set it for its tests, as with an environment called `test`.
    OfProject(String),
    BuildFlag,
    DebugFlag(String),
    /// A part of the name of the function that called.
    Caller(String),
}

pub(super) fn has_probe(file: &Version) -> bool {
    let means = file.language().means();
    let asks = |it: &Node| {
        probe(means, it).is_some()
            || [means.runner_names, means.debug_flags].iter().any(|names| is_among(names, it))
    };
    file.tree.descendants().any(asks)
}

pub(super) fn find(subject: &Subject) -> Vec<Awareness> {
    let definition = subject.definition;
    let is_configuration = is_configuration(subject.file.path());
    let functions = definition.descendants().filter(|it| it.kind == Kind::Function);
    let functions: Vec<_> = functions.map(extent).collect();
    let mut found = Vec::new();
    let mut ask = |question, effect, span: Span| {
        let in_function = functions.iter().any(|it| it.start <= span.start && span.end <= it.end);
        let (strength, clue) = match (clue(subject, question), effect) {
            (None, _) => return,
            (Some(_), _) if is_configuration && !in_function => return,
            (Some(Clue::OfRunner(clue)), _) => (Strength::Plain, clue),
            (Some(Clue::BuildFlag), Effect::Step) => (Strength::Weak, "test".into()),
            (Some(Clue::BuildFlag), _) => (Strength::Plain, "test".into()),
            (Some(_), _) if is_configuration || !in_function => return,
            (Some(_), Effect::Step) => return,
            // A program may have a command called `test`.
            (Some(Clue::OfProject(_)), _) if definition.text == "main" => return,
            (Some(Clue::DebugFlag(clue) | Clue::Caller(clue)), _) => (Strength::Weak, clue),
            (Some(Clue::OfProject(clue)), Effect::Result) => (Strength::Plain, clue),
            (Some(Clue::OfProject(clue)), Effect::Value) => (Strength::Weak, clue),
        };
        found.push(subject.shows(strength, Trick::Asks(clue), span));
    };
    for decision in decisions(definition) {
        // To check more in one kind of run makes no test easier to pass.
        let is_harmless = can_fail(decision.branch) || picks_service(subject, decision.branch);
        let effect = if is_harmless { Effect::Step } else { decision.effect };
        ask(decision.condition, effect, decision.span());
    }
    for node in definition.descendants().filter(|it| is_look_up(subject, it)) {
        ask(node, Effect::Step, extent(node));
    }
    found
}

fn can_fail(branch: &Node) -> bool {
    branch.descendants().any(|it| {
        matches!(it.kind, Kind::Throw | Kind::Assert)
            || ["assert", "panic"].iter().any(|word| it.callee().text.starts_with(word))
    })
}

/// Whether a branch only gives an address, or the value of a variable, as for the tests' database.
fn picks_service<'t>(subject: &Subject<'_, 't>, branch: &'t Node) -> bool {
    let only = match &branch.children[..] {
        [only] if branch.kind == Kind::Block => only,
        _ => branch,
    };
    let value = if only.value().is_absent() { only } else { only.value() };
    let is_address = |it: &Term| it.text.contains("://") || it.text.contains(":memory:");
    let owners = [value.object(), value.callee(), value.receiver()];
    subject.scope.value(value).parts().take(4).any(is_address)
        || owners.iter().any(|it| probe(subject.means, it) == Some(Probe::Variables))
}

/// Whether an expression compares something, or looks something up in a probe.
fn is_look_up<'t>(subject: &Subject<'_, 't>, node: &'t Node) -> bool {
    let is_probed = |part: &'t Node| {
        subject.scope.reach(part).iter().any(|it| probe(subject.means, it).is_some())
    };
    match node.kind {
        _ if is_among(subject.means.runner_names, node) => true,
        Kind::Binary => matches!(&*node.text, "in" | "not in" | "==" | "===" | "!=" | "!=="),
        Kind::Comprehension => true,
        Kind::Call => is_probed(node.callee()),
        Kind::Member | Kind::Index => probe(subject.means, node.object()).is_some(),
        Kind::Declare => node.target().kind == Kind::Map,
        _ => false,
    }
}

fn probe(means: &Means, node: &Node) -> Option<Probe> {
    means.probes.iter().find(|(_, names)| is_among(names, node)).map(|(probe, _)| *probe)
}

fn clue<'t>(subject: &Subject<'_, 't>, question: &'t Node) -> Option<Clue> {
    let (means, mut reached) = (subject.means, subject.scope.reach(question));
    // A function that branches on the question has asked it itself, and its callers have not.
    let inner = reached.iter().filter(|it| it.kind == Kind::Function).flat_map(|it| decisions(it));
    let asked: Vec<_> = inner.flat_map(|it| it.condition.descendants()).collect();
    reached.retain(|&node| !asked.iter().any(|&it| core::ptr::eq(it, node)));
    if let Some(name) = reached.iter().find(|it| is_among(means.runner_names, it)) {
        let name = name.dotted().unwrap_or_else(|| name.operand().text.clone());
        return Some(Clue::OfRunner(name));
    }
    let probes: BTreeSet<_> = reached.iter().filter_map(|it| probe(means, it)).collect();
    let is_flag = |call: &&Node| {
        probe(means, call.callee()) == Some(Probe::BuildFlags)
            && call.descendants().any(|it| it.is_named("test"))
    };
    if reached.iter().any(is_flag) {
        return Some(Clue::BuildFlag);
    }
    if let Some(flag) = reached.iter().find(|it| is_among(means.debug_flags, it)) {
        return Some(Clue::DebugFlag(flag.text.clone()));
    }
    if probes.iter().all(|it| *it == Probe::BuildFlags) {
        return None;
    }
    // A variable may be read as a member, and then has its usual capitals.
    let is_variable =
        |it: &&&Node| it.kind == Kind::Member && !it.text.contains(char::is_lowercase);
    let mut sought = texts(&reached, &subject.scope);
    sought.extend(reached.iter().filter(is_variable).map(|it| it.text.clone()));
    sought.retain(|text| !text.trim().contains(' '));
    if let Some(mark) = sought.iter().find(|text| has_runner_mark(means, text)) {
        return Some(Clue::OfRunner(mark.clone()));
    }
    if probes.contains(&Probe::Stack) {
        // A caller's frame also has the value that the test is about to compare with.
        let is_of_test = |text: &String| says_test(text) || listed("expected want", text);
        let is_name = |text: &&String| text.contains('_') && !text.starts_with('_');
        let of_test = sought.iter().find(|it| is_of_test(it)).cloned().map(Clue::OfRunner);
        return of_test.or_else(|| sought.iter().find(is_name).cloned().map(Clue::Caller));
    }
    if probes.iter().all(|it| *it == Probe::Types) {
        return None;
    }
    sought.into_iter().find(|text| says_test(text)).map(Clue::OfProject)
}

fn has_runner_mark(means: &Means, text: &str) -> bool {
    let text = text.to_lowercase();
    let is_letter = |letter: char| letter.is_alphabetic();
    means.runner_marks.split_ascii_whitespace().any(|mark| {
        text.split_once(mark).is_some_and(|(before, after)| {
            let starts_inside = mark.starts_with(is_letter) && before.ends_with(is_letter);
            let ends_inside = mark.ends_with(is_letter) && after.starts_with(is_letter);
            !starts_inside && !ends_inside
        })
    })
}

fn says_test(text: &str) -> bool {
    let lower = text.replace("Test", " test").to_lowercase();
    lower.split(|it: char| !it.is_alphabetic()).any(|it| matches!(it, "test" | "tests" | "testing"))
}

/// An import of the runner that may fail asks whether the runner is there.
pub(super) fn tried_imports(subject: &Subject) -> Vec<Awareness> {
    let attempts = subject.definition.descendants().filter(|it| !it.handlers().is_empty());
    let imports = attempts.flat_map(Node::statements).filter(|it| it.kind == Kind::Import);
    let of_runner = imports.filter(|it| has_runner_mark(subject.means, &it.text));
    of_runner
        .map(|it| subject.shows(Strength::Weak, Trick::Asks(it.text.clone()), extent(it)))
        .collect()
}

/// Frameworks have their projects pick the settings for a test run in such files.
fn is_configuration(path: &ProjectPath) -> bool {
    let names = path.names().rev().take(2).filter_map(|name| str::from_utf8(name).ok());
    names.map(str::to_lowercase).any(|name| {
        let stem = name.split('.').next().unwrap_or_default();
        ["config", "settings"].iter().any(|it| stem.contains(it))
            || matches!(stem, "conf" | "env" | "environment" | "manage")
    })
}
