//! The marks or tags by which a run picks among tests.

use crate::base::path::ProjectPath;
use crate::engine::settings::{Settings, Tree, is_dynamic};
use crate::engine::syntax::Node;
use crate::prelude::*;

pub(crate) struct Marks {
    /// A file without one of these has none.
    pub(crate) clues: &'static [&'static str],
    /// The mark that a part of a decorator or an annotation gives.
    pub(crate) given_by: fn(&Node) -> Option<&str>,
    /// The variable whose marks are those of every test in its file or class.
    pub(crate) variable: Option<&'static str>,
    pub(crate) is_test: fn(function: &Node) -> bool,
    /// Whether a test with these marks is sure to be left out of a run.
    pub(crate) leave_out: fn(&MarkedTest, &Settings) -> bool,
}

pub(crate) struct MarkedTest<'a> {
    pub(crate) tree: Tree<'a>,
    pub(crate) path: &'a ProjectPath,
    pub(crate) marks: BTreeSet<&'a str>,
}

impl MarkedTest<'_> {
    /// Whether it meets an expression such as `fast or db and not slow`, or `fast | db & !slow`.
    /// `None` for one with more in it, such as brackets.
    pub(crate) fn meets(&self, expression: &str) -> Option<bool> {
        let plain = format!(" {expression} ").replace(" or ", " | ").replace(" and ", " & ");
        let holds = |condition: &str| {
            let mark = condition.trim_start_matches([' ', '!']).trim_end();
            let is_mark = !mark.contains([' ', '(', ')']) && !mark.is_empty() && !is_dynamic(mark);
            is_mark.then(|| self.marks.contains(mark) != condition.contains('!'))
        };
        let all_hold =
            |part: &str| part.split('&').try_fold(true, |all, it| Some(holds(it)? && all));
        let plain = plain.replace(" not ", " !");
        plain.split('|').try_fold(false, |any, part| Some(all_hold(part)? || any))
    }
}
