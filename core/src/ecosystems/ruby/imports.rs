//! How Ruby files refer to each other.

use super::Ruby;
use super::files::{is_main_helper, test_root};
use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::engine::imports::Resolver;
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::Term;
use crate::prelude::*;

impl Imports for Ruby {
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath> {
        let endings = &[".rb", ""];
        match module.starts_with('.') {
            true => from.find(&from.path.parent(), module, endings),
            false => from.find_above(module, endings),
        }
    }

    fn submodule(&self, _: &str, _: &str) -> Option<String> {
        None
    }

    fn required<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn exported<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn module_value(&self, _: &ProjectPath, module: &str) -> Term {
        Term::leaf(Kind::Import, module)
    }

    /// A name does not say which file it came from.
    fn home<'m>(&self, _: &'m str) -> Option<&'m str> {
        None
    }

    fn supplies(&self, _: &str, _: &str) -> bool {
        false
    }

    fn companions(&self) -> Companions {
        Companions::Loaded { may_be_one, find }
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        None
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle { keyword: None, after: None, extensions: &["rb"] }
    }
}

fn may_be_one(path: &ProjectPath) -> bool {
    let is_support = |name: &[u8]| name == b"support" || name.starts_with(b"shared");
    is_main_helper(path) || (path.names().any(is_support) && test_root(path).is_some())
}

fn find(file: &Resolver, tree: &Node) -> Vec<ProjectPath> {
    let Some(root) = test_root(file.path) else { return Vec::new() };
    if file.change.layout.role(file.path) == Role::Test {
        return asked_for_by_rspec(file, &root);
    }
    // As in `Dir["./spec/support/**/*.rb"].each { |file| require file }`.
    let loads =
        |it: &Node| matches!(it.callee().text.as_str(), "require" | "require_relative" | "load");
    let loaders = tree.children.iter().filter(|statement| statement.descendants().any(loads));
    let texts = loaders.flat_map(Node::descendants).filter(|it| it.kind == Kind::Text);
    let named: BTreeSet<_> = texts.flat_map(|it| words(&it.text)).map(str::as_bytes).collect();
    if named.is_empty() {
        return Vec::new();
    }
    let mut files = file.files_below(&root);
    files.retain(|path| {
        path.folders_above().take_while(|it| *it != root).any(|it| named.contains(it.name()))
            && path.name().ends_with(b".rb")
            && file.change.layout.role(path) == Role::Support
    });
    files
}

/// The helpers that `.rspec` has loaded before every spec.
fn asked_for_by_rspec(file: &Resolver, root: &ProjectPath) -> Vec<ProjectPath> {
    let options = file.read(&root.parent().join(".rspec")).unwrap_or_default();
    let words: Vec<_> =
        options.split(['=', ' ', '\n', '\r', '"', '\'']).filter(|it| !it.is_empty()).collect();
    let required = words.iter().zip(words.iter().skip(1));
    let modules = required.filter(|(flag, _)| matches!(**flag, "--require" | "-r"));
    let is_spec = file.path.name().ends_with(b"_spec.rb");
    modules
        .filter(|_| is_spec)
        .filter_map(|(_, module)| file.find_above(module, &[".rb", ""]))
        .collect()
}
