//! How Java files refer to each other.

use super::Java;
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::Term;
use crate::prelude::*;

impl Imports for Java {
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath> {
        from.find_above(&module.replace('.', "/"), &[".java"])
    }

    fn submodule(&self, module: &str, member: &str) -> Option<String> {
        Some([module, member].join("."))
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

    fn home<'m>(&self, _: &'m str) -> Option<&'m str> {
        None
    }

    fn supplies(&self, module: &str, name: &str) -> bool {
        module.contains("junit") && name.starts_with("assert")
    }

    /// A file is named after the class that it defines.
    fn companions(&self) -> Companions {
        Companions::Package(|file| {
            words(&String::from_utf8_lossy(file.path.name())).take(1).map(String::from).collect()
        })
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        None
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle { keyword: None, after: Some("package "), extensions: &[] }
    }
}
