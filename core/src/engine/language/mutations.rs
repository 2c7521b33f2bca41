//! How to make a language's code wrong on purpose, in ways that still build.

use core::ops::Range;

use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

/// Some bytes of a file, and the text that takes their place.
pub(crate) type Edit = (Range<usize>, String);

pub(crate) trait Mutations {
    /// Each edit makes `function` return at once, with nothing or with a wrong value. The one that
    /// a weak test is likeliest to miss comes first.
    fn guts(&self, function: &Node, source: &Source) -> Vec<Edit>;

    /// The opposite of the condition of an `if`.
    fn negated(&self, condition: &str) -> String;

    /// A condition that never holds, and still uses the names in this one.
    fn never(&self, condition: &str) -> String;
}
