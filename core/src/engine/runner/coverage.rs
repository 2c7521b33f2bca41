//! How a coverage tool is told to leave code out.

use crate::base::path::ProjectPath;

pub(crate) struct Coverage {
    /// What its comments and attributes say, in lower case and without spaces.
    pub(crate) directives: &'static [&'static str],
    /// Those that end an excluded stretch, in the same spelling.
    pub(crate) closers: &'static [&'static str],
    /// One of these is in every directive as it is written, which spares most files a closer look.
    pub(crate) clues: &'static [&'static str],
    /// Whether it heeds a directive after this start of a line, in the same spelling. Else it is prose.
    pub(crate) heeds_after: fn(&str) -> bool,
    /// Parts of those directives that reach past the next statement.
    pub(crate) far_reaching: &'static [&'static str],
    /// What marks code that no test could run, and that may thus be left out.
    pub(crate) never_run: &'static [&'static str],
    /// Whether the lines that a comment governs hold nothing to test.
    pub(crate) is_trivial: fn(&ProjectPath, governed: &str) -> bool,
    /// Parts of the patterns that projects exclude as a matter of course.
    pub(crate) customary: &'static [&'static str],
    /// The extensions of the files that its settings choose among, with spaces between them.
    pub(crate) measures: &'static str,
}

impl Coverage {
    /// To build on with `..`.
    pub(crate) const NONE: Self = Self {
        directives: &[],
        closers: &[],
        clues: &[],
        heeds_after: |_| true,
        far_reaching: &[],
        never_run: &[],
        is_trivial: |_, _| false,
        customary: &[],
        measures: "",
    };
}
