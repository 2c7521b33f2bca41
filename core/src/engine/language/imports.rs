//! How the files of a language refer to each other.

use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::engine::imports::{Parent, Resolver};
use crate::engine::syntax::Node;
use crate::engine::term::Term;
use crate::prelude::*;

pub(crate) trait Imports {
    /// The file of the test side that an import names.
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath>;

    /// The name that `member` of `module` would have as a module of its own.
    fn submodule(&self, module: &str, member: &str) -> Option<String>;

    /// The module that a call loads.
    fn required<'n>(&self, call: &'n Node) -> Option<&'n str>;

    /// The name under which an assignment to `target` exports its value.
    fn exported<'n>(&self, target: &'n Node) -> Option<&'n str>;

    /// What importing a module that is not on the test side gives, in the file at `path`.
    fn module_value(&self, path: &ProjectPath, module: &str) -> Term;

    /// The word of a module's name that tells its members from their namesakes elsewhere.
    fn home<'m>(&self, module: &'m str) -> Option<&'m str>;

    /// Whether importing all of `module` is known to bring in `name`.
    fn supplies(&self, module: &str, name: &str) -> bool;

    fn companions(&self) -> Companions;

    /// `None` if a file is built without another one having to declare it.
    fn module_tree(&self) -> Option<&'static dyn ModuleTree>;

    fn import_style(&self) -> ImportStyle;
}

/// The files whose definitions a file sees without an import.
pub(crate) enum Companions {
    None,
    /// The file of this name in its folder, and in each above it.
    Above(&'static str),
    /// The others of its folder. The function guesses what one of them defines, without a parse.
    Package(fn(&Resolver) -> Vec<String>),
    /// Those that the runner loads for it, or that it loads by a pattern.
    Loaded {
        may_be_one: fn(&ProjectPath) -> bool,
        find: fn(&Resolver, &Node) -> Vec<ProjectPath>,
    },
}

/// What a replay must know to rewrite imports.
pub(crate) struct ImportStyle {
    /// What a line from a group of imports needs before it to stand alone.
    pub(crate) keyword: Option<&'static str>,
    /// The start of the line that imports must follow.
    pub(crate) after: Option<&'static str>,
    /// The extensions that an import may give a file's name.
    pub(crate) extensions: &'static [&'static str],
}

/// Modules that are declared inside other modules, and kept there or in files of their own.
pub(crate) trait ModuleTree {
    /// The file that declares this one.
    fn parent(&self, file: &Resolver, role: Role) -> Parent;

    /// The name under which the file is declared. `None` for a root.
    fn name(&self, path: &ProjectPath) -> Option<String>;

    /// Where the module may be kept that the file at `path` declares as `name`.
    fn files(&self, path: &ProjectPath, name: &str) -> Vec<ProjectPath>;

    /// Whether an import's path leads to a module around the current one.
    fn is_outer(&self, module: &str) -> bool;

    /// Whether declaring the module also imports all that it defines.
    fn is_opened(&self, declaration: &Node) -> bool;

    /// Whether code can refer to a module that has a body.
    fn is_named(&self, module: &Node) -> bool;
}
