//! Keeps the words that a front end passed over.
//!
//! A front end takes from each construct the parts that it knows. Whatever text is left between
//! them becomes the node's `detail`, unless it is layout, a comment, or a word that the language
//! lists as saying nothing more. So forgetting a piece of syntax makes it count, and never hides it.

use core::cell::RefCell;
use core::ops::Range;

use super::{Kind, Node, is_word_letter, words};
use crate::prelude::*;

/// The detail of a literal that never equals its plain twin, as bytes never equal a text.
pub(crate) const OTHER_TYPE: &str = "<other type>";

/// What a language writes between the parts of a construct.
pub(crate) struct Filler {
    pub(crate) line_comment: &'static str,
    /// Keywords that the tree shows in another way, or that no run could show.
    pub(crate) words: &'static [&'static str],
    /// A comment with one of these instructs a tool, and so counts as code.
    pub(crate) directives: &'static [&'static str],
}

pub(crate) struct Details<'s> {
    source: &'s str,
    filler: &'static Filler,
    /// The parts that were taken from the constructs being lowered, outermost first.
    taken: RefCell<Vec<Range<usize>>>,
}

impl<'s> Details<'s> {
    pub(crate) fn new(source: &'s str, filler: &'static Filler) -> Self {
        Self { source, filler, taken: RefCell::default() }
    }

    pub(crate) fn filler(&self) -> &'static Filler {
        self.filler
    }

    /// This text is in the tree, or makes no difference.
    pub(crate) fn take(&self, range: Range<usize>) {
        self.taken.borrow_mut().push(range);
    }

    /// Looks at some text without taking it.
    pub(crate) fn peek<T>(&self, look: impl FnOnce() -> T) -> T {
        let count = self.taken.borrow().len();
        let seen = look();
        self.taken.borrow_mut().truncate(count);
        seen
    }

    /// Lowers the construct at `range`, and gives the node what was left of its text.
    pub(crate) fn keep(&self, range: Range<usize>, lower: impl FnOnce() -> Node) -> Node {
        let count = self.taken.borrow().len();
        let mut node = lower();
        let mut taken = self.taken.borrow_mut();
        // What is dropped whole is left to the construct around it.
        if node.is_absent() {
            return node;
        }
        // Brackets and casts give the node of what they hold, which has been placed already.
        let is_wrapper = node.span.end != 0;
        if is_wrapper || !holds_all_its_text(&node) {
            let parts = taken.get_mut(count..).unwrap_or_default();
            parts.sort_unstable_by_key(|part| part.start);
            let mut from = range.start;
            for part in parts.iter().chain([&(range.end..range.end)]) {
                let gap = self.source.get(from..part.start).unwrap_or_default();
                self.read(gap, &mut node, is_wrapper);
                from = from.max(part.end);
            }
        }
        taken.truncate(count);
        taken.push(range);
        node
    }

    fn read(&self, mut gap: &str, node: &mut Node, is_wrapper: bool) {
        let has_operator = matches!(
            node.kind,
            Kind::Binary | Kind::Unary | Kind::Assign | Kind::Spread | Kind::If
        );
        while let Some(first) = gap.chars().next() {
            let comment = self.comment(gap);
            let word = gap.find(|it| !is_word_letter(it)).unwrap_or(gap.len());
            let length = comment.unwrap_or(word.max(first.len_utf8()));
            let Some((token, rest)) = gap.split_at_checked(length) else { return };
            gap = rest;
            if comment.is_some() {
                if self.filler.directives.iter().any(|it| token.contains(it)) {
                    words(token).for_each(|word| node.add_detail(word));
                }
                continue;
            }
            let counts = match first {
                '&' | '*' | '?' => is_wrapper || !has_operator,
                _ => word > 0 && (is_wrapper || token != node.text),
            };
            if counts && !self.filler.words.contains(&token) {
                node.add_detail(token);
            }
        }
    }

    /// The length of the comment that `text` starts with.
    fn comment(&self, text: &str) -> Option<usize> {
        if text.starts_with(self.filler.line_comment) {
            return Some(text.find('\n').unwrap_or(text.len()));
        }
        let inside = text.strip_prefix("/*")?;
        Some(inside.find("*/").map_or(text.len(), |end| end + 4))
    }
}

fn holds_all_its_text(node: &Node) -> bool {
    match node.kind {
        Kind::Name | Kind::Constant | Kind::Import | Kind::Other => true,
        Kind::Text | Kind::Number | Kind::Regex | Kind::Template => true,
        _ => node.is_group() && node.children.iter().all(|it| it.kind == Kind::Import),
    }
}
