//! The tree itself.

use core::ops::Range;

use crate::prelude::*;

/// What a node is. Each line gives the meaning of the node's `text`, and then its `[children]`.
///
/// Stored fingerprints hash these numbers. A new variant takes the next free one, and none changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// An optional child that is not there.
    Absent = 0,
    /// An identifier. A macro's name ends in `!`.
    Name = 1,
    /// A string's value, with its escapes read.
    Text = 2,
    /// A number in plain decimal: `0x10`, `16L` and `16.0` are all `16`.
    Number = 3,
    /// `true`, `false`, `null` (also for `None` and `nil`) or `undefined`.
    Constant = 4,
    /// A regular expression, as `pattern/flags`.
    Regex = 5,
    /// `[parts…]` of an interpolated string.
    Template = 6,
    /// Empty, `tuple` or `set`; `[items…]`.
    List = 7,
    /// Empty, or the name of a struct's type; `[Pair or Spread…]`.
    Map = 8,
    /// `[key, value]`. A key written as a bare field name is a `Text`.
    Pair = 9,
    /// The name of a named argument; `[value]`.
    Keyword = 10,
    /// `*` or `**`; `[value]`.
    Spread = 11,
    /// The member's name; `[object]`. Also `a::b`.
    Member = 12,
    /// `[object, index]`.
    Index = 13,
    /// `[callee, arguments…]`. Also `new`, and a macro's use.
    Call = 14,
    /// The operator, with `!` for `not`; `[operand]`.
    Unary = 15,
    /// The operator, with `&&` and `||` for `and` and `or`; `[left, right]`.
    Binary = 16,
    /// `[value]`.
    Await = 17,
    /// `[value]`.
    Yield = 18,
    /// The name, empty for a lambda and `Type.method` for a method outside its type; `[List of marks,
    /// List of Parameter, Block]`. Marks are decorators, attributes, annotations and modifiers such as `async`.
    Function = 19,
    /// The type, where a language needs it; `[pattern, default]`.
    Parameter = 20,
    /// The name; `[List of marks, List of bases, Block]`.
    Class = 21,
    /// The name of a module; `[List of marks, Block or Absent]`.
    Module = 22,
    /// `[List of marks, statement]`: attributes on anything else. With no statement, they are on
    /// the enclosing file or module.
    Marked = 23,
    /// `[statements…]`. Its value is that of the last.
    Block = 24,
    /// `[pattern, value]`. Brings names into the current scope, or assigns them where blocks have no scope.
    Declare = 25,
    /// `[target, value]`. `a += b` is `a = a + b`.
    Assign = 26,
    /// The module; `[Name it is bound to, Text of the imported member]`. The name is absent if
    /// nothing is bound, the member if it is the whole module; the member `*` is every member.
    Import = 27,
    /// `[condition, branch, condition, branch…, otherwise]`. Also `?:`, `switch` and `match`.
    If = 28,
    /// `[value, pattern]`: whether a pattern matches.
    Matches = 29,
    /// `items`, `keys` or `range`, which gives both; `[pattern, collection, body]`.
    For = 30,
    /// `[condition, body, update]`.
    While = 31,
    /// `[element, For or condition…]`, where each `For` has no body.
    Comprehension = 32,
    /// `[body, List of Catch, else, finally]`.
    Try = 33,
    /// `[List of types, binding, body]`.
    Catch = 34,
    /// `[List of Pair(manager, pattern), body]`.
    With = 35,
    /// `[value]`.
    Return = 36,
    /// `[value]`.
    Throw = 37,
    Break = 38,
    Continue = 39,
    /// `[condition]`.
    Assert = 40,
    /// The parser's own name for it, or a token's text; `[children…]`.
    Other = 41,
}

/// A range of bytes in the source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn text(self, source: &str) -> &str {
        source.get(self.range()).unwrap_or_default()
    }
}

/// Two nodes are equal when they say the same, wherever they stand.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) text: String,
    pub(crate) children: Vec<Node>,
    pub(crate) span: Span,
    /// The words of its text that are in neither `text` nor `children`: see [`super::details`].
    pub(crate) detail: String,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        // Most of these are empty, and glibc takes ten times longer to compare two that are.
        let is_same = |own: &str, other: &str| match own.is_empty() {
            true => other.is_empty(),
            false => own == other,
        };
        self.kind == other.kind
            && is_same(&self.text, &other.text)
            && is_same(&self.detail, &other.detail)
            && self.children == other.children
    }
}

const GROUP: &str = "group";

impl Node {
    pub(crate) const fn absent() -> Self {
        let span = Span { start: 0, end: 0 };
        Self {
            kind: Kind::Absent,
            text: String::new(),
            children: Vec::new(),
            span,
            detail: String::new(),
        }
    }

    pub(crate) fn new(kind: Kind, text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        let mut children = children.into();
        children.shrink_to_fit();
        Self { kind, text: text.into(), children, ..Self::absent() }
    }

    pub(crate) fn leaf(kind: Kind, text: impl Into<String>) -> Self {
        Self::new(kind, text, [])
    }

    pub(crate) fn of(kind: Kind, children: impl Into<Vec<Self>>) -> Self {
        Self::new(kind, "", children)
    }

    pub(crate) fn call(callee: Self, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::of(Kind::Call, [callee].into_iter().chain(arguments).collect::<Vec<_>>())
    }

    pub(crate) fn function(name: &str, marks: Vec<Self>, inputs: Vec<Self>, body: Self) -> Self {
        let lists = [marks, inputs].map(|items| Self::of(Kind::List, items));
        Self::new(Kind::Function, name, lists.into_iter().chain([body]).collect::<Vec<_>>())
    }

    /// Several statements that were written as one. [`Node::block`] splices them in.
    pub(crate) fn group(statements: impl Into<Vec<Self>>) -> Self {
        Self::new(Kind::Block, GROUP, statements)
    }

    pub(crate) fn block(statements: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for statement in statements {
            match statement.kind {
                Kind::Absent => {}
                _ if statement.is_group() => {
                    let place = |part: Self| match part.span.end {
                        0 => part.at(statement.span).with_detail(&statement.detail),
                        _ => part,
                    };
                    flat.extend(Self::block(statement.children).children.into_iter().map(place));
                }
                _ => flat.push(statement),
            }
        }
        Self::of(Kind::Block, flat)
    }

    /// The body of a function that only gives back `value`.
    pub(crate) fn returning(value: Self) -> Self {
        let span = value.span;
        Self::of(Kind::Block, [Self::of(Kind::Return, [value]).at(span)]).at(span)
    }

    /// `target operator value`, for `=` and the likes of `+=`.
    pub(crate) fn assignment(operator: &str, target: Self, value: Self) -> Self {
        let value = match operator.strip_suffix('=').unwrap_or(operator) {
            "" => value,
            // Only a name is repeated: copying any target would double at each level of nesting.
            operator if target.kind == Kind::Name => {
                Self::new(Kind::Binary, operator, [target.clone(), value])
            }
            operator => Self::new(Kind::Other, operator, [value]),
        };
        Self::of(Kind::Assign, [target, value])
    }

    pub(crate) fn import(module: &str, local: Option<&str>, member: Option<&str>) -> Self {
        let part = |kind, text: Option<&str>| text.map_or(Self::absent(), |t| Self::leaf(kind, t));
        Self::new(Kind::Import, module, [part(Kind::Name, local), part(Kind::Text, member)])
    }

    pub(crate) fn at(mut self, span: Span) -> Self {
        self.span = span;
        self
    }

    pub(crate) fn add_detail(&mut self, word: &str) {
        if !self.detail.is_empty() && !word.is_empty() {
            self.detail.push(' ');
        }
        self.detail.push_str(word);
    }

    pub(crate) fn with_detail(mut self, word: &str) -> Self {
        self.add_detail(word);
        self
    }

    pub(crate) fn is_group(&self) -> bool {
        self.kind == Kind::Block && self.text == GROUP
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.kind == Kind::Absent
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.kind == Kind::Name && self.text == name
    }

    /// `a.b.c`, for a name or a chain of members on one.
    pub(crate) fn dotted(&self) -> Option<String> {
        match self.kind {
            Kind::Name => Some(self.text.clone()),
            Kind::Member => Some(format!("{}.{}", self.object().dotted()?, self.text)),
            _ => None,
        }
    }

    /// About how much memory it takes, with everything below it.
    pub(crate) fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// This node and everything below it, in source order.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        core::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }
}
