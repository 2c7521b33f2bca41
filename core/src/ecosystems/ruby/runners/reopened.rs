//! Code of the tests that opens a class of the production code, or sets one of its constants.
//!
//! Such a definition takes effect in every test of the run, though none of them names it.

use crate::base::path::ProjectPath;
use crate::engine::runner::Influence;
use crate::engine::settings::{Tree, listed};
use crate::engine::syntax::{Kind, Node, has_word};
use crate::engine::{Change, Role};

const CORE: &str = "Object BasicObject Kernel Comparable Enumerable Numeric Integer Float Rational \
    BigDecimal String Symbol Array Hash Range Struct Time Date NilClass TrueClass FalseClass Math";

pub(super) fn read(change: &Change, path: &ProjectPath, root: &Node, influence: &mut Influence) {
    let [before, _] = Tree::both(change);
    let old = core::cell::LazyCell::new(|| before.text(path).unwrap_or_default());
    // Reading these takes long, and few files give a reason to.
    let sources = core::cell::LazyCell::new(|| {
        let mut paths = change.trees.all_files(before.side);
        paths.retain(|it| it.name().ends_with(b".rb") && change.layout.role(it) == Role::Source);
        change.map(&paths, &|it| before.text(it).unwrap_or_default())
    });
    let defines = |name: &str, is_definition: &dyn Fn(&str) -> bool| {
        let mut lines = sources.iter().filter(|it| it.contains(name)).flat_map(|it| it.lines());
        lines.any(|line| has_word(line, name) && is_definition(line.trim_start()))
    };
    let is_class = |name: &str| {
        defines(name, &|line| line.starts_with("class ") || line.starts_with("module "))
    };
    for item in &root.children {
        let name = if item.kind == Kind::Declare { &item.target().text } else { &item.text };
        let is_taken = match item.kind {
            _ if !name.starts_with(char::is_uppercase) => false,
            Kind::Class if item.bases().iter().any(|it| it.text.contains("Test")) => false,
            Kind::Class => !item.statements().is_empty() && (listed(CORE, name) || is_class(name)),
            Kind::Declare => {
                !has_word(&old, name)
                    && defines(name, &|line| line.starts_with(name.as_str()) && line.contains('='))
            }
            _ => false,
        };
        if is_taken {
            influence
                .watches(&[item], format!("`{name}` of the production code may be redefined here"));
        }
    }
}
