//! What a term's identity leaves out, although a run could show it.
//!
//! `x as u8` and `x`, or `b"a"` and `"a"`, have one identity, so that their assertions are still
//! matched and compared. Each such difference goes into the term's spelling, which is passed on to
//! whatever holds the term. Assertions that match and are spelt differently are for review.

use super::syntax::Kind;
use super::term::{Identity, Term, identity};

/// What is known of a term itself, and is not passed on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Manner {
    /// A literal that never equals its plain twin.
    pub(crate) is_other_type: bool,
    /// A null that stands for no value of either sort.
    pub(crate) is_loose: bool,
    is_awaited: bool,
    pub(crate) age: Age,
    /// How many results the test had kept when it kept this one.
    pub(crate) kept_after: u32,
    /// The result of another call was kept before this one was read.
    pub(crate) is_overtaken: bool,
}

/// When a value was worked out. Each time is a sum of the steps that came before.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Age {
    /// Where it is used.
    #[default]
    Fresh,
    /// It was put in a variable at this time.
    Kept(Identity),
    /// And further steps came before the variable was read.
    Earlier(Identity),
}

impl Term {
    pub(crate) fn spelled(&self, word: &str) -> Self {
        self.spelled_with(word, 0)
    }

    pub(crate) fn spelled_with(&self, word: &str, more: Identity) -> Self {
        // The identity of an open term holds numbers that differ between the two sides.
        let own = identity(word.as_bytes(), [if self.is_open { 0 } else { self.id }, more]);
        self.respelled(self.spelling.wrapping_add(own), self.manner)
    }

    /// The part of its spelling that does not come from its children.
    pub(crate) fn own_spelling(&self) -> Identity {
        self.children.iter().fold(self.spelling, |rest, child| rest.wrapping_sub(child.spelling))
    }

    /// Adds the spelling of something that this term was made from, and no longer holds.
    pub(crate) fn carrying(self, spelling: Identity) -> Self {
        if spelling == 0 {
            self
        } else {
            self.respelled(self.spelling.wrapping_add(spelling), self.manner)
        }
    }

    pub(crate) fn of_other_type(&self) -> Self {
        self.in_manner(|it| it.is_other_type = true).spelled("type")
    }

    pub(crate) fn null_or_nothing() -> Self {
        Self::null().in_manner(|it| it.is_loose = true).spelled("loose")
    }

    /// Waiting twice is the same as waiting once.
    pub(crate) fn awaited(self) -> Self {
        if self.manner.is_awaited || self.is_literal {
            return self;
        }
        self.in_manner(|it| it.is_awaited = true).spelled("await")
    }

    /// Whether working it out at another time could give something else.
    pub(crate) fn depends_on_time(&self) -> bool {
        let is_field = self.kind == Kind::Member && !self.text.starts_with(char::is_uppercase);
        is_field || matches!(self.kind, Kind::Call | Kind::Index)
    }

    pub(crate) fn in_manner(&self, change: impl FnOnce(&mut Manner)) -> Self {
        let mut manner = self.manner;
        change(&mut manner);
        self.respelled(self.spelling, manner)
    }

    /// The spelling of a literal where only its value is compared, so that `1.0` is `1`.
    pub(crate) fn spelling_as_value(&self) -> Identity {
        if self.spelling == 0 || !self.is_literal {
            return self.spelling;
        }
        let distinct = self.parts().filter(|it| it.kind != Kind::Number || it.manner.is_other_type);
        distinct.fold(0, |sum, part| sum.wrapping_add(part.own_spelling()))
    }

    /// Whether a literal in it has another type than in `twin`, which has the same identity.
    pub(crate) fn differs_in_type(&self, twin: &Self) -> bool {
        let sum = |term: &Self| {
            let literals = term.parts().filter(|it| it.manner.is_other_type);
            literals.fold(0, |sum: Identity, part| sum.wrapping_add(part.id))
        };
        self.is_literal && sum(self) != sum(twin)
    }
}
