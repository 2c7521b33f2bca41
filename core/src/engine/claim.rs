//! What an assertion or a condition says, in one form for every library and spelling.

use core::fmt;

use super::fold;
use super::spelling::Age;
use super::syntax::Kind;
use super::term::{Link, Term, option, positional};
use crate::prelude::*;

/// Stored fingerprints hash these numbers. A new variant takes the next free one, and none changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    /// True whatever the code does. Negated, it is an outright failure.
    Always = 0,
    /// The same object.
    Identical = 1,
    /// Equal down to types and undefined fields.
    Strict = 2,
    Equal = 3,
    /// Equal after a conversion between types.
    Coerces = 4,
    /// Expects `[value, absolute tolerance, relative tolerance]`.
    Near = 5,
    /// Negated, at least.
    Less = 6,
    /// Negated, at most.
    Greater = 7,
    Truthy = 8,
    Contains = 9,
    StartsWith = 10,
    EndsWith = 11,
    Matches = 12,
    InstanceOf = 13,
    /// Expects `[type, message]`, either of which may be nothing.
    Throws = 14,
    Snapshot = 15,
    /// Another matcher of a known library. Expects the call of that matcher.
    Matcher = 16,
    /// An assertion of an unknown library, which can only be the same or not.
    Unknown = 17,
    /// No assertion: a step that must go through without an error.
    Runs = 18,
    Any = 19,
    All = 20,
}

#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub(crate) relation: Relation,
    pub(crate) negated: bool,
    pub(crate) subject: Term,
    pub(crate) expected: Term,
    /// The alternatives of `Any`, or the parts of `All`.
    pub(crate) parts: Vec<Claim>,
    /// All of the above, as one term to compare.
    pub(crate) term: Term,
    /// Named arguments of the call that it was read from, which it says nothing of.
    pub(crate) options: Vec<Term>,
}

impl Claim {
    fn atom(relation: Relation, negated: bool, subject: Term, expected: Term) -> Self {
        let label = format!("{}{}", if negated { '!' } else { ' ' }, relation as u8);
        let operands = vec![subject.clone(), expected.clone()];
        let term = match relation.is_equality() {
            true => Term::unordered(Kind::Assert, label, operands),
            false => Term::new(Kind::Assert, label, operands),
        };
        Self { relation, negated, subject, expected, parts: Vec::new(), term, options: Vec::new() }
    }

    pub(crate) fn constant(truth: bool) -> Self {
        Self::atom(Relation::Always, !truth, Term::nothing(), Term::nothing())
    }

    pub(crate) fn about(relation: Relation, subject: Term) -> Self {
        Self::atom(relation, false, subject, Term::nothing())
    }

    pub(crate) fn near(subject: Term, value: Term, absolute: Term, relative: Term) -> Self {
        let swap = weight(&value) > weight(&subject);
        let (subject, value) = if swap { (value, subject) } else { (subject, value) };
        Self::atom(Relation::Near, false, subject, Term::list([value, absolute, relative]))
    }

    pub(crate) fn throws(subject: Term, class: Term, message: Term) -> Self {
        Self::atom(Relation::Throws, false, subject, Term::list([class, message]))
    }

    pub(crate) fn relate(relation: Relation, subject: Term, expected: Term) -> Self {
        use Relation as R;
        let is_order = matches!(relation, R::Less | R::Greater);
        if relation.is_equality() {
            return Self::equality(relation, subject, expected);
        }
        if relation == R::Matches && (expected.is_null() || expected == fold::zero()) {
            return Self::equality(R::Equal, subject, Term::null());
        }
        if is_order && weight(&expected) > weight(&subject) {
            let mirrored = if relation == R::Less { R::Greater } else { R::Less };
            return Self::relate(mirrored, expected, subject);
        }
        let options = subject.items().filter(|it| {
            subject.is_literal && subject.link == Link::None && (1..16).contains(&it.len())
        });
        if let Some(options) = options.filter(|_| relation == R::Contains && expected.has_call) {
            let differs =
                |option: &Term| Self::relate(R::Equal, expected.clone(), option.clone()).not();
            return Self::all(options.iter().map(differs)).not();
        }
        let is_length = subject.kind == Kind::Call && subject.last_name() == "len";
        match (relation, subject.as_number(), expected.as_number()) {
            (R::Less, Some(left), Some(right)) => Self::constant(left < right),
            (R::Greater, Some(left), Some(right)) => Self::constant(left > right),
            (R::Less, _, Some(0.0)) if is_length => Self::constant(false),
            (R::Greater, _, Some(0.0)) if is_length => {
                Self::relate(R::Equal, subject, expected).not()
            }
            (R::Contains | R::StartsWith | R::EndsWith, ..) if expected.is(Kind::Text, "") => {
                Self::constant(true)
            }
            // `abs(a - b) < 0.1` is a tolerance. For floats, `<` and `<=` are as good as the same.
            (R::Less | R::Greater, ..) => match distance(&subject) {
                Some([left, right]) => Self::near(left, right, expected, Term::number(0.0))
                    .negate_if(relation == R::Greater),
                None => Self::atom(relation, false, subject, expected),
            },
            _ => Self::atom(relation, false, subject, expected),
        }
    }

    fn equality(relation: Relation, subject: Term, expected: Term) -> Self {
        let is_approximate = |term: &Term| term.kind == Kind::Call && term.last_name() == "approx";
        let swap = is_approximate(&subject)
            || (!is_approximate(&expected) && weight(&expected) > weight(&subject));
        let (subject, expected) = if swap { (expected, subject) } else { (subject, expected) };
        if is_approximate(&expected) {
            let given = positional(expected.arguments());
            let relative = option(expected.arguments(), "rel").or(given.get(1).cloned());
            let absolute = option(expected.arguments(), "abs").or(given.get(2).cloned());
            let usual = Term::number(if absolute.is_some() { 0.0 } else { 1e-6 });
            let absolute = absolute.unwrap_or(Term::number(1e-12));

            let near =
                Self::near(subject, expected.argument(0), absolute, relative.unwrap_or(usual));
            return near.with_options(&expected, &["rel", "abs"]);
        }
        let is_boolean =
            expected.is(Kind::Constant, "true") || expected.is(Kind::Constant, "false");
        if let Some(claim) = Self::predicate(&subject).filter(|_| is_boolean) {
            return claim.negate_if(expected.text == "false");
        }
        match fold::equal(&subject, &expected) {
            Some(true) => Self::constant(true),

            _ => Self::atom(relation, false, subject, expected),
        }
    }

    /// That `term` is true.
    pub(crate) fn of(term: &Term) -> Self {
        let known = fold::truth(term).map(Self::constant).or_else(|| Self::predicate(term));
        known.unwrap_or_else(|| Self::about(Relation::Truthy, term.clone()))
    }

    fn predicate(term: &Term) -> Option<Self> {
        use Relation as R;
        // Terms share their parts, so a large condition could take exponential time to expand.
        let is_small = || term.parts().filter(|part| part.kind == Kind::Binary).nth(64).is_none();
        let (left, right) = (
            term.children.first()?.clone(),
            term.children.get(1).cloned().unwrap_or_else(Term::nothing),
        );
        let (relation, negated) = match (term.kind, term.text.as_str()) {
            (Kind::Unary, "!") => return Some(Self::of(&left).not()),
            (Kind::Binary, "&&") if is_small() => {
                return Some(Self::all([Self::of(&left), Self::of(&right)]));
            }
            (Kind::Binary, "||") if is_small() => {
                return Some(Self::all([Self::of(&left).not(), Self::of(&right).not()]).not());
            }
            (Kind::Binary, operator @ ("in" | "not in")) => {
                return Some(Self::relate(R::Contains, right, left).negate_if(operator != "in"));
            }
            (Kind::Binary, operator @ ("==" | "!=")) => (R::Equal, operator == "!="),
            (Kind::Binary, operator @ ("~==" | "~!=")) => (R::Coerces, operator == "~!="),
            (Kind::Binary, "===" | "is") => (R::Identical, false),
            (Kind::Binary, "!==" | "is not") => (R::Identical, true),
            (Kind::Binary, operator @ ("<" | ">=")) => (R::Less, operator == ">="),
            (Kind::Binary, operator @ (">" | "<=")) => (R::Greater, operator == "<="),
            (Kind::Binary, "instanceof") => (R::InstanceOf, false),
            (Kind::Assert, _) => return Self::from_term(term),
            (Kind::Matches, _) => (R::Matches, false),
            (Kind::Call, _) => {
                return Some(
                    super::idioms::predicate(term)?.with_options(term, &["abs_tol", "rel_tol"]),
                );
            }
            _ => return None,
        };
        Some(Self::relate(relation, left, right).negate_if(negated))
    }

    /// The plain claim whose `term` this is, for the relations that a condition can have.
    fn from_term(term: &Term) -> Option<Self> {
        use Relation as R;
        let relations =
            [R::Identical, R::Equal, R::Coerces, R::Less, R::Greater, R::Truthy, R::Contains];
        let claims = relations
            .into_iter()
            .flat_map(|it| [false, true].map(|not| Self::atom(it, not, term.left(), term.right())));
        claims.into_iter().find(|claim| claim.term == *term)
    }

    pub(crate) fn all(claims: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = claims.into_iter().flat_map(Self::conjuncts).collect();
        parts.retain(|part| part.truth() != Some(true));
        if parts.iter().any(|part| part.truth() == Some(false)) {
            return Self::constant(false);
        }
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(none) if none.is_empty() => Self::constant(true),
            Err(parts) => Self::compound(Relation::All, parts),
        }
    }

    fn compound(relation: Relation, parts: Vec<Self>) -> Self {
        let terms = parts.iter().map(|part| part.term.clone()).collect();
        let term = Term::unordered(Kind::Assert, (relation as u8).to_string(), terms);
        let (subject, expected) = (term.clone(), Term::nothing());
        Self { relation, negated: false, subject, expected, parts, term, options: Vec::new() }
    }

    pub(crate) fn conjuncts(self) -> Vec<Self> {
        if self.relation == Relation::All { self.parts } else { vec![self] }
    }

    pub(crate) fn not(self) -> Self {
        let opposites = |parts: Vec<Self>| parts.into_iter().map(Self::not).collect();
        match self.relation {
            Relation::All => Self::compound(Relation::Any, opposites(self.parts)),
            Relation::Any => Self::compound(Relation::All, opposites(self.parts)),
            relation => Self {
                options: self.options,
                ..Self::atom(relation, !self.negated, self.subject, self.expected)
            },
        }
    }

    /// Keeps the named arguments of `call`, but for those that were `read`.
    pub(super) fn with_options(self, call: &Term, read: &[&str]) -> Self {
        let is_unread = |it: &&Term| it.kind == Kind::Keyword && !read.contains(&it.text.as_str());
        Self { options: call.arguments().iter().filter(is_unread).cloned().collect(), ..self }
    }

    pub(crate) fn negate_if(self, negate: bool) -> Self {
        if negate { self.not() } else { self }
    }

    pub(crate) fn truth(&self) -> Option<bool> {
        (self.relation == Relation::Always).then_some(!self.negated)
    }

    /// The value that the subject of a `Near` claim must be near.
    pub(crate) fn near_value(&self) -> Term {
        let [value] = self.expected.unpack();
        value
    }

    /// Whether it compares a thing with itself.
    pub(crate) fn is_circular(&self) -> bool {
        match self.relation {
            Relation::Near => !self.negated && self.near_value() == self.subject,
            relation => relation.is_equality() && !self.negated && self.expected == self.subject,
        }
    }

    /// Whether one side was worked out before a step, and the other after it.
    pub(crate) fn compares_two_times(&self) -> bool {
        let time =
            |term: &Term| if let Age::Earlier(time) = term.manner.age { Some(time) } else { None };
        let origin = |term: &Term| match term.manner.age {
            Age::Kept(time) | Age::Earlier(time) => Some((time, term.manner.kept_after)),
            Age::Fresh => None,
        };
        let is_copy = origin(&self.subject).is_some_and(|it| Some(it) == origin(&self.expected));
        !is_copy
            && (time(&self.subject) != time(&self.expected)
                || self.subject.manner.is_overtaken != self.expected.manner.is_overtaken)
    }

    /// Both claims in words, with a long subject that they share named only once.
    pub(crate) fn beside(&self, new: &Self) -> (String, String) {
        let (subject, second) = (self.subject.to_string(), new.to_string());
        let rest = second
            .strip_prefix(&subject)
            .filter(|_| subject.len() > 40 && self.subject == new.subject);
        (self.to_string(), rest.map_or(second.clone(), |rest| format!("…{rest}")))
    }

    /// The same equality, read from its other side.
    pub(crate) fn mirrored(&self) -> Self {
        Self { subject: self.expected.clone(), expected: self.subject.clone(), ..self.clone() }
    }
}

impl Relation {
    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Identical | Self::Strict | Self::Equal | Self::Coerces)
    }
}

/// How likely a term is to be the thing under test, and not what is expected of it.
fn weight(term: &Term) -> u8 {
    let is_wrapper = matches!(term.last_name(), "Ok" | "Err" | "Some");
    u8::from(!term.is_literal) + u8::from(term.has_call && !is_wrapper)
}

/// The two sides of `abs(a - b)` or `(a - b).abs()`.
fn distance(term: &Term) -> Option<[Term; 2]> {
    let is_absolute = term.kind == Kind::Call && matches!(term.last_name(), "abs" | "Abs" | "fabs");
    let callee = term.children.first().filter(|_| is_absolute)?;
    let inside = term.arguments().first().or(callee.children.first())?;
    inside.is(Kind::Binary, "-").then(|| [inside.left(), inside.right()])
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Relation as R;
        let Self { subject, expected, .. } = self;
        let not = if self.negated { "not " } else { "" };
        let operator = match (self.relation, self.negated) {
            (R::Always, negated) => return write!(formatter, "{}", !negated),
            (R::Any | R::All, _) => {
                let parts: Vec<_> = self.parts.iter().take(4).map(ToString::to_string).collect();
                let word = if self.relation == R::Any { " or " } else { " and " };
                return formatter.write_str(&parts.join(word));
            }
            (R::Truthy | R::Runs | R::Unknown, _) => return write!(formatter, "{not}{subject}"),
            (R::Snapshot, _) => return write!(formatter, "{subject} matches its snapshot"),
            (R::Matcher, _) => return write!(formatter, "{subject} {not}{expected}"),
            (R::Near, _) => {
                let [value, absolute, relative] = expected.unpack();
                return match relative.as_number() {
                    Some(0.0) => write!(formatter, "{subject} {not}within {absolute} of {value}"),
                    _ => {
                        write!(formatter, "{subject} {not}within a share of {relative} of {value}")
                    }
                };
            }
            (R::Throws, _) => {
                write!(formatter, "{subject} {not}throws")?;
                let mut details = expected.children.iter().filter(|detail| !detail.is_nothing());
                return details.try_for_each(|detail| write!(formatter, " {detail}"));
            }
            (R::Strict, false) => "strictly equals",
            (R::Identical, false) if expected.is_scalar() => "==",
            (R::Identical, false) => "is",
            (R::Identical, true) => "is not",
            (R::Equal, false) => "==",
            (R::Strict | R::Equal, true) => "!=",
            (R::Coerces, true) => "does not loosely equal",
            (R::Coerces, false) => "loosely equals",
            (R::Less, false) => "<",
            (R::Less, true) => ">=",
            (R::Greater, false) => ">",
            (R::Greater, true) => "<=",
            (R::Contains, false) => "contains",
            (R::Contains, true) => "lacks",
            (R::StartsWith, false) => "starts with",
            (R::StartsWith, true) => "does not start with",
            (R::EndsWith, false) => "ends with",
            (R::EndsWith, true) => "does not end with",
            (R::Matches, false) => "matches",
            (R::Matches, true) => "does not match",
            (R::InstanceOf, false) => "is a",
            (R::InstanceOf, true) => "is not a",
        };
        write!(formatter, "{subject} {operator} {expected}")
    }
}
