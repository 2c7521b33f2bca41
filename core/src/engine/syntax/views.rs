//! The parts of a node or a term, by name. Only this file knows where each [`Kind`] keeps them.
//!
//! Asking for a part that a kind does not have gives an absent node, or no items, so views can be
//! chained: `call.callee().object()`.

use super::{Kind, Node};
use crate::engine::term::Term;

static ABSENT: Node = Node::absent();

/// Declares each view, with the kinds that have it and the position of that child.
macro_rules! views {
    ($type:ty => $part:ty, $($(#[$doc:meta])* $name:ident: $($($kind:ident)|+ => $at:literal),+;)+) => {
        impl $type {
            $($(#[$doc])*
            pub(crate) fn $name(&self) -> $part {
                self.part(match self.kind {
                    $($(Kind::$kind)|+ => Some($at),)+
                    _ => None,
                })
            })+
        }
    };
}

views! { Node => &Node,
    callee: Call => 0;
    /// The `a` of `a.b` or `a[b]`.
    object: Member | Index => 0;
    key: Pair => 0, Index => 1;
    value: Keyword | Spread | Await | Yield | Return | Throw | Matches => 0, Pair | Declare | Assign => 1;
    operand: Unary => 0;
    left: Binary => 0;
    right: Binary => 1;
    /// The name, pattern or place that is given a value.
    target: Declare | Assign | Parameter | For | Import => 0, Matches | Catch => 1;
    default: Parameter => 1;
    /// What is taken from the module.
    imported: Import => 1;
    /// The first, where there are several.
    condition: If | While | Assert => 0;
    collection: For => 1;
    update: While => 2;
    element: Comprehension => 0;
    body: Try => 0, Module | Marked | While | With => 1, Function | Class | For | Catch => 2;
    /// What runs if the body raised nothing.
    otherwise: Try => 2;
    finally: Try => 3;
}

views! { Term => Term,
    callee: Call => 0;
    /// The `a` of `a.b` or `a[b]`.
    object: Member | Index => 0;
    key: Pair => 0, Index => 1;
    value: Keyword | Spread | Matches => 0, Pair | Assign => 1;
    left: Binary | Assert => 0;
    right: Binary | Assert => 1;
    target: Assign => 0;
}

impl Node {
    fn part(&self, at: Option<usize>) -> &Self {
        at.and_then(|at| self.children.get(at)).unwrap_or(&ABSENT)
    }

    fn list(&self, is_held: bool, at: usize) -> &[Self] {
        &self.part(is_held.then_some(at)).children
    }

    fn after_first(&self, kind: Kind) -> &[Self] {
        self.children.get(1..).filter(|_| self.kind == kind).unwrap_or_default()
    }

    pub(crate) fn arguments(&self) -> &[Self] {
        self.after_first(Kind::Call)
    }

    /// Counted from 0.
    pub(crate) fn argument(&self, at: usize) -> &Self {
        self.arguments().get(at).unwrap_or(&ABSENT)
    }

    /// The `a` of `a.b(…)`.
    pub(crate) fn receiver(&self) -> &Self {
        self.callee().object()
    }

    /// The first child of a list, or of a construct that has no kind of its own.
    pub(crate) fn first(&self) -> &Self {
        self.part(matches!(self.kind, Kind::List | Kind::Other).then_some(0))
    }

    /// Decorators, attributes, annotations and modifiers.
    pub(crate) fn marks(&self) -> &[Self] {
        self.list(
            matches!(self.kind, Kind::Function | Kind::Class | Kind::Module | Kind::Marked),
            0,
        )
    }

    /// Whether it bears the mark `name`, without arguments.
    pub(crate) fn has_mark(&self, name: &str) -> bool {
        self.marks().iter().any(|mark| mark.text == name)
    }

    /// Every node of its marks, their arguments included.
    pub(crate) fn mark_parts(&self) -> impl Iterator<Item = &Self> {
        self.marks().iter().flat_map(Self::descendants)
    }

    pub(crate) fn parameters(&self) -> &[Self] {
        self.list(self.kind == Kind::Function, 1)
    }

    pub(crate) fn bases(&self) -> &[Self] {
        self.list(self.kind == Kind::Class, 1)
    }

    /// The statements or members of its body.
    pub(crate) fn statements(&self) -> &[Self] {
        &self.body().children
    }

    pub(crate) fn handlers(&self) -> &[Self] {
        self.list(self.kind == Kind::Try, 1)
    }

    /// The types of error that a handler names.
    pub(crate) fn caught(&self) -> &[Self] {
        self.list(self.kind == Kind::Catch, 0)
    }

    /// Each is a pair of a manager and the pattern that it is bound to.
    pub(crate) fn managers(&self) -> &[Self] {
        self.list(self.kind == Kind::With, 0)
    }

    /// The loops and conditions of a comprehension.
    pub(crate) fn clauses(&self) -> &[Self] {
        self.after_first(Kind::Comprehension)
    }
}

impl Term {
    fn part(&self, at: Option<usize>) -> Self {
        at.and_then(|at| self.children.get(at)).cloned().unwrap_or_else(Self::nothing)
    }

    pub(crate) fn arguments(&self) -> &[Self] {
        self.children.get(1..).filter(|_| self.kind == Kind::Call).unwrap_or_default()
    }

    /// Counted from 0.
    pub(crate) fn argument(&self, at: usize) -> Self {
        self.part((self.kind == Kind::Call).then_some(at + 1))
    }

    /// The `a` of `a.b(…)`.
    pub(crate) fn receiver(&self) -> Self {
        self.callee().object()
    }

    /// The first `N` items of a list, or parts of a labelled term. Those that it lacks are nothing.
    pub(crate) fn unpack<const N: usize>(&self) -> [Self; N] {
        let has_items = matches!(self.kind, Kind::List | Kind::Other);
        core::array::from_fn(|at| self.part(has_items.then_some(at)))
    }
}
