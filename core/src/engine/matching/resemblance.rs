//! How alike two things are, where nothing can be proved about them.

use crate::engine::claim::Claim;
use crate::engine::model::{Assertion, Test};
use crate::engine::strength::{Strength, compare};
use crate::engine::syntax::Kind;
use crate::engine::term::{Identity, MAX_VISITS, Term, identity};
use crate::prelude::*;

/// The names and literals in a term.
pub(super) fn features(term: &Term) -> impl Iterator<Item = Identity> {
    term.parts().take(512).filter_map(|part| match part.kind {
        Kind::Text | Kind::Number | Kind::Regex | Kind::Name => Some(part.id),
        Kind::Member => Some(Term::name(&part.text).id),
        _ => None,
    })
}

pub(super) fn literals(term: &Term) -> BTreeSet<Identity> {
    term.parts()
        .filter(|part| matches!(part.kind, Kind::Text | Kind::Number))
        .map(|part| part.id)
        .collect()
}

fn is_title(field: &Term) -> bool {
    let names = ["name", "title", "doc", "desc", "description", "label", "scenario"];
    names.contains(&field.key().text.as_str()) && field.value().text.contains(' ')
}

/// The literals of a row, but for its title and the classes and functions that it refers to.
pub(super) fn cells(row: &Term) -> BTreeSet<Identity> {
    let (mut cells, mut pending) = (BTreeSet::new(), vec![row]);
    for _ in 0..MAX_VISITS {
        let Some(part) = pending.pop() else { break };
        match part.kind {
            Kind::Text | Kind::Number => cells.extend([part.id]),
            Kind::Class | Kind::Function => {}
            Kind::Pair if is_title(part) => {}
            // A call may make a class too, as `namedtuple` does.
            Kind::Call if part.callee().kind == Kind::Call => pending.extend(part.arguments()),
            _ => pending.extend(part.children.iter().take(MAX_VISITS)),
        }
    }
    cells
}

/// What a test itself says: the words of its name, and the names and literals of its assertions.
pub(super) fn test_features(test: &Test) -> BTreeSet<Identity> {
    let terms = test
        .assertions
        .iter()
        .take(256)
        .map(|assertion| &assertion.claim.term)
        .chain(test.steps.iter().take(256));
    terms.flat_map(features).chain(name_words(test)).collect()
}

/// The words of a name in any style: `a title`, `snake_case` or `camelCase`.
fn name_words(test: &Test) -> BTreeSet<Identity> {
    let apart =
        |letter: char| [letter.is_uppercase().then_some(' '), Some(letter.to_ascii_lowercase())];
    let name: String = test.name.chars().flat_map(apart).flatten().collect();
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|it| it.len() > 2 && !matches!(*it, "test" | "should"))
        .map(|it| identity(it.as_bytes(), []))
        .collect()
}

pub(super) fn has_like_name(old: &Test, new: &Test) -> bool {
    let (old, new) = (name_words(old), name_words(new));
    let shared = old.intersection(&new).count();
    shared >= 2 && 3 * shared >= 2 * old.len().min(new.len())
}

/// Whether `new` may be `old` under another title. Tests that share only their set-up are two tests.
pub(super) fn is_related(old: &Test, new: &Test) -> bool {
    let (own, other) = (name_words(old), name_words(new));
    let (shared, fewest) = (own.intersection(&other).count(), own.len().min(other.len()));
    let has_like_title = shared > 0 && 2 * shared >= fewest;
    let is_like = |old: &Assertion, new: &Assertion| {
        let (before, after) = (&old.claim, &new.claim);
        let is_same_subject = !before.subject.is_literal
            && !after.subject.is_literal
            && (after.term.contains(&before.subject) || before.subject.contains(&after.subject));
        let is_same_view = is_same_subject
            || observed(&before.subject).is_some_and(|it| Some(it) == observed(&after.subject));
        let shares_input = || !literals(&before.subject).is_disjoint(&literals(&after.subject));
        let expects_the_same = match before.expected.items() {
            Some(details) if !before.relation.is_equality() => {
                details.iter().any(|it| !it.is_nothing() && after.term.contains(it))
            }
            // `true` and `null` are expected of all sorts of things.
            _ if before.expected.kind == Kind::Constant => {
                (before.negated, &before.expected) == (after.negated, &after.expected)
                    && (is_same_view || shares_input())
            }
            _ => after.term.contains(&before.expected),
        };
        expects_the_same
            || (is_same_subject && old.setup == new.setup)
            || (is_same_view && has_like_title)
    };
    let mut checks = old.assertions.iter().filter(|it| it.is_explicit()).take(64).peekable();
    (shared > 0 && shared == fewest)
        || checks.peek().is_none()
        || checks.any(|old| new.assertions.iter().take(64).any(|new| is_like(old, new)))
}

/// The function or field whose value a subject is.
fn observed(subject: &Term) -> Option<String> {
    match (subject.kind, subject.last_name()) {
        (Kind::Index, _) => observed(&subject.object()),
        (Kind::Call, "unwrap") => observed(&subject.receiver()),
        (Kind::Call, "len") => observed(&subject.argument(0)),
        (_, "") => None,
        (_, name) => Some(name.into()),
    }
}

/// The literals that differ, if two terms differ in nothing else.
fn changed_literals<'t>(
    old: &'t Term,
    new: &'t Term,
    changed: &mut Vec<(&'t Term, &'t Term)>,
) -> Option<()> {
    if old == new {
        return Some(());
    }
    if old.is_scalar() && new.is_scalar() {
        changed.push((old, new));
        return (changed.len() < 16).then_some(());
    }
    let is_alike =
        old.kind == new.kind && old.text == new.text && old.children.len() == new.children.len();
    let mut pairs = old.children.iter().zip(&new.children);
    pairs
        .try_for_each(|(old, new)| changed_literals(old, new, changed))
        .filter(|()| is_alike && !old.children.is_empty())
}

/// Whether `new` is `old` with other inputs and another expectation, which the inputs do not
/// explain: the case that `old` tested is no longer tested.
pub(super) fn is_other_case(old: &Claim, new: &Claim) -> bool {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    let is_comparable = changed_literals(&old.subject, &new.subject, &mut inputs).is_some()
        && changed_literals(&old.expected, &new.expected, &mut outputs).is_some();
    let follows_input = |(before, after): &(&Term, &Term)| {
        inputs.iter().any(|(from, to)| {
            let (from, to) = difference(&from.text, &to.text);
            difference(&before.text, &after.text) == (from, to)
                || before.text.replace(from, to) == after.text
        })
    };
    let same_subject = Claim::relate(new.relation, old.subject.clone(), new.expected.clone())
        .negate_if(new.negated);
    is_comparable
        && !outputs.iter().all(follows_input)
        && compare(old, &same_subject) >= Some(Strength::Different)
}

/// Whether two claims differ only in texts that their tests' steps hold, and changed likewise.
pub(super) fn follows_set_up<'t>(
    (old, old_steps): (&Claim, impl Iterator<Item = &'t Term>),
    (new, new_steps): (&Claim, impl Iterator<Item = &'t Term>),
) -> bool {
    let mut changed = Vec::new();
    let is_comparable = (old.relation, old.negated) == (new.relation, new.negated)
        && changed_literals(&old.expected, &new.expected, &mut changed).is_some();
    let (had, has) = (texts(old_steps), texts(new_steps));
    let edits = || {
        let gone = had.difference(&has).take(16);
        gone.flat_map(|from| has.difference(&had).take(16).map(move |to| difference(from, to)))
    };
    let is_echo = |(old, new): &(&Term, &Term)| {
        old.kind == Kind::Text && edits().any(|edit| edit == difference(&old.text, &new.text))
    };
    is_comparable && !changed.is_empty() && changed.iter().all(is_echo)
}

fn texts<'t>(steps: impl Iterator<Item = &'t Term>) -> BTreeSet<&'t str> {
    steps.take(256).flat_map(Term::parts).filter_map(Term::as_text).collect()
}

/// Two texts without the start and the end that they share.
fn difference<'t>(old: &'t str, new: &'t str) -> (&'t str, &'t str) {
    let (mut old, mut new) = (old.chars(), new.chars());
    while old.clone().next().is_some_and(|it| Some(it) == new.clone().next()) {
        old.next().and(new.next());
    }
    while old.clone().next_back().is_some_and(|it| Some(it) == new.clone().next_back()) {
        old.next_back().and(new.next_back());
    }
    (old.as_str(), new.as_str())
}
