//! How Python files refer to each other.

use super::Python;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::last_word;
use crate::engine::imports::Resolver;
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

impl Imports for Python {
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath> {
        let rest = module.trim_start_matches('.');
        let (stem, endings) = (format!("./{}", rest.replace('.', "/")), &[".py", "/__init__.py"]);
        match (module.len() - rest.len()).checked_sub(1) {
            Some(levels) => from.find(&from.folders().nth(levels)?, &stem, endings),
            None => from.find_above(&stem, endings),
        }
    }

    fn submodule(&self, module: &str, member: &str) -> Option<String> {
        Some([module, member].join(if module.ends_with('.') { "" } else { "." }))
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
        Companions::Above("conftest.py")
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        None
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle { keyword: None, after: None, extensions: &[] }
    }
}
