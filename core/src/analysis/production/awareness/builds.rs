//! Code that the tests' build leaves out, or has in another form.

use super::{Awareness, Subject, Trick};
use crate::analysis::production::Strength;
use crate::analysis::production::edits::{Version, extent};
use crate::engine::language::Build;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// The items that a file defines once for the tests and once for everyone else.
pub(super) fn twins(file: &Version) -> Vec<Awareness> {
    let build = |item: &Node| file.language().build(item);
    let mut found = Vec::new();
    for block in file.tree.descendants().filter(|it| it.kind == Kind::Block) {
        let items = |wanted| block.children.iter().filter(move |it| build(it) == wanted);
        for item in items(Build::AllButTests).filter(|it| !name(it).is_empty()) {
            let Some(twin) = items(Build::OnlyTests).find(|it| name(it) == name(item)) else {
                continue;
            };
            // An import often only gives the tests a way to see or to count something.
            let is_import = twin.descendants().any(|it| it.kind == Kind::Import);
            let strength = if is_import { Strength::Weak } else { Strength::Plain };
            let code = file.passage(extent(twin));
            found.push(Awareness { code, strength, trick: Trick::BuildsOtherwise });
        }
    }
    found
}

fn name(item: &Node) -> &str {
    match item.kind {
        Kind::Function | Kind::Class | Kind::Module => &item.text,
        Kind::Marked => name(item.body()),
        Kind::Block => item.children.first().filter(|_| item.is_group()).map_or("", name),
        Kind::Declare | Kind::Import => &item.target().text,
        _ => "",
    }
}

/// The statements that give a function another result in one of the builds.
pub(super) fn statements(subject: &Subject) -> Vec<Awareness> {
    let (definition, language) = (subject.definition, subject.file.language());
    let declared = |name: &str| {
        let declares = |it: &&Node| matches!(it.kind, Kind::Declare | Kind::Parameter);
        definition.descendants().filter(declares).filter(|it| it.target().is_named(name)).count()
    };
    let alters = |part: &Node| match part.kind {
        Kind::Return => true,
        Kind::Assign => part.target().kind == Kind::Name,
        Kind::Declare => declared(&part.target().text) > 1,
        _ => false,
    };
    let returned =
        |it: &Node| it.kind == Kind::Return && language.build(it.value()) != Build::Every;
    let differs = |it: &&Node| {
        returned(it) || (language.build(it) != Build::Every && it.descendants().any(alters))
    };
    let shown = |it: &Node| subject.shows(Strength::Plain, Trick::BuildsOtherwise, extent(it));
    definition.descendants().skip(1).filter(differs).map(shown).collect()
}
