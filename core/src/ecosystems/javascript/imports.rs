//! How JavaScript files refer to each other.

use super::JavaScript;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::last_word;
use crate::engine::imports::Resolver;
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

const SCRIPT_ENDINGS: &[&str] = &[
    "",
    ".js",
    ".ts",
    ".tsx",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    "/index.js",
    "/index.ts",
    "/index.tsx",
];

impl Imports for JavaScript {
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath> {
        // TypeScript imports a `.ts` file by the name that it will be compiled to.
        let stems = [module, module.strip_suffix(".js").unwrap_or(module)];
        let mut relative = stems.into_iter().filter(|stem| stem.starts_with('.'));
        relative.find_map(|stem| from.find(&from.path.parent(), stem, SCRIPT_ENDINGS))
    }

    fn submodule(&self, _: &str, _: &str) -> Option<String> {
        None
    }

    fn required<'n>(&self, call: &'n Node) -> Option<&'n str> {
        let module = call.argument(0);
        (call.callee().text == "require" && module.kind == Kind::Text).then_some(&module.text)
    }

    fn exported<'n>(&self, target: &'n Node) -> Option<&'n str> {
        match (target.object().dotted()?.as_str(), target.text.as_str()) {
            ("module", "exports") => Some("default"),
            ("exports" | "module.exports", name) => Some(name),
            _ => None,
        }
    }

    fn module_value(&self, path: &ProjectPath, module: &str) -> Term {
        match module.strip_prefix("node:").unwrap_or(module) {
            "assert" => Term::name("assert"),
            "assert/strict" => Term::new(Kind::Member, "strict", [Term::name("assert")]),
            "test" | "ava" | "tape" => Term::name("test"),
            // The same module has another relative path from each folder.
            relative if relative.starts_with('.') => {
                let resolved = path.parent().resolve(relative);
                Term::leaf(Kind::Import, resolved.map_or(relative.into(), |it| it.to_string()))
            }
            package => Term::leaf(Kind::Import, package),
        }
    }

    fn home<'m>(&self, module: &'m str) -> Option<&'m str> {
        last_word(module)
    }

    fn supplies(&self, _: &str, _: &str) -> bool {
        false
    }

    fn companions(&self) -> Companions {
        Companions::None
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        None
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle {
            keyword: None,
            after: None,
            extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx"],
        }
    }
}
