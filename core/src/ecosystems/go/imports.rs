//! How Go files refer to each other.

use super::Go;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::last_word;
use crate::engine::imports::Resolver;
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::Term;
use crate::prelude::*;

impl Imports for Go {
    fn locate(&self, _: &Resolver, _: &str) -> Option<ProjectPath> {
        None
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

    fn home<'m>(&self, module: &'m str) -> Option<&'m str> {
        last_word(module)
    }

    fn supplies(&self, _: &str, _: &str) -> bool {
        false
    }

    fn companions(&self) -> Companions {
        Companions::Package(defined_names)
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        None
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle { keyword: Some("import"), after: Some("package "), extensions: &[] }
    }
}

/// What a file declares at its top level. gofmt puts each such name at the start of a line.
fn defined_names(file: &Resolver) -> Vec<String> {
    let (text, mut names, mut in_group) =
        (file.read(file.path).unwrap_or_default(), Vec::new(), false);
    for line in text.lines() {
        match line.split_once(' ') {
            Some(("var" | "const" | "type", "(")) => in_group = true,
            // A method's name is not wanted, but that of its type.
            Some(("func" | "var" | "const" | "type", rest)) => {
                names.extend(words(rest).take(1 + usize::from(rest.starts_with('('))).last())
            }
            _ if line == ")" => in_group = false,
            _ if in_group && !line.starts_with("\t\t") => names.extend(words(line).next()),
            _ => {}
        }
    }
    names.into_iter().map(String::from).collect()
}
