//! What production code of a language can do to notice or to get round its tests.

use crate::engine::imports::Resolver;
use crate::engine::syntax::Node;
use crate::prelude::*;

pub(crate) trait Production {
    fn means(&self) -> &'static Means;

    /// The builds that have this item or statement.
    fn build(&self, item: &Node) -> Build;

    /// The dependency, or the module of the standard library, that a new file would be loaded in
    /// place of. `file` sees the baseline.
    fn shadowed_module(&self, file: &Resolver) -> Option<String>;
}

/// Each list has spaces between its entries. An entry `a.b` is the member `b` of `a`, and an entry
/// `b` is any name or member so called.
pub(crate) struct Means {
    /// What only a runner defines or sets, and what asks outright whether tests are running.
    pub(crate) runner_names: &'static str,
    /// What shows a test run in the name of a module, a frame, a variable or an argument. In lower
    /// case. The word `test` need not be listed.
    pub(crate) runner_marks: &'static str,
    /// What tells whether assertions are on, as they are for the tests and seldom for users.
    pub(crate) debug_flags: &'static str,
    pub(crate) probes: &'static [(Probe, &'static str)],
    /// What opens, lists or embeds files.
    pub(crate) file_readers: &'static str,
    /// How a comment starts that has the compiler embed the files that it names.
    pub(crate) embedding: Option<&'static str>,
    /// The folder whose files a test run finds by their bare names.
    pub(crate) test_resources: Option<&'static str>,
    /// The methods that assertions call to compare, each with the result that means "equal".
    pub(crate) comparisons: &'static [(&'static str, &'static str)],
    /// What tests measure and judge with, and code can assign to: objects, and global functions.
    pub(crate) instruments: &'static str,
    /// The language's own classes of values, if code can open them and replace their methods.
    pub(crate) open_classes: &'static str,
    /// The objects whose members are the global names.
    pub(crate) globals: &'static str,
    /// The table of loaded modules, if code can put another module there.
    pub(crate) module_table: Option<&'static str>,
    /// Libraries that make stand-ins. Each stands for its submodules too.
    pub(crate) fakers: &'static str,
    /// A manifest, and what stands there between a dependency and a folder that it is taken from.
    pub(crate) local_dependency: Option<(&'static str, &'static [&'static str])>,
    /// The label of one arm of a choice that is not lowered to an `If`. Its last child is its body.
    pub(crate) arm_label: Option<&'static str>,
}

/// What a program can ask about the way it is run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Probe {
    Variables,
    /// What is loaded, or could be.
    Modules,
    Arguments,
    Stack,
    /// What sort of thing it was given, which may be a mock.
    Types,
    /// It takes the name of a flag, where the others are compared with a text.
    BuildFlags,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Build {
    Every,
    OnlyTests,
    AllButTests,
}
