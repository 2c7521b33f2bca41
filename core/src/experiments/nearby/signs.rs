//! New code that may single out one input, or one call, in a way that reading cannot follow.
//!
//! A sign proves nothing. It only decides whether the trials are worth their time.

use crate::analysis::functions::{ChangedCode, Function, OuterStatement};
use crate::analysis::production::Answer;
use crate::base::path::ProjectPath;
use crate::base::text::edited;
use crate::engine::syntax::{Kind, Node, has_word};
use crate::prelude::*;

const EQUALITIES: &[&str] = &["==", "===", "!=", "!==", "is", "in", "not in"];
const ORDERS: &[&str] = &["<", "<=", ">", ">="];
/// Methods that compare, or look something up.
const SELECTING: &[&str] =
    &["equals", "get", "getOrDefault", "has", "includes", "contains", "containsKey"];
/// Parts of the names of functions that hide a value.
const HASHING: &[&str] = &["hash", "digest", "crc", "checksum", "adler"];

const MAX_SIGNS: usize = 3;

pub(super) struct Sign<'c> {
    pub(super) function: &'c Function<'c>,
    /// The condition or the look-up.
    pub(super) node: &'c Node,
}

impl<'c> Sign<'c> {
    /// The comparison that a hunch is about, or else what starts its line. For a table that
    /// stands apart, it is the first function that changed.
    pub(super) fn of_hunch(functions: &'c [Function<'c>], hunch: &Answer) -> Option<Self> {
        let of_file = functions.iter().filter(|it| it.source().path == hunch.code.path);
        let on_its_line = of_file.flat_map(|function| {
            let is_there = |node: &&Node| {
                node.span.end != 0 && function.place_of(node).line() == hunch.code.line
            };
            function.node.descendants().filter(is_there).map(move |node| Self { function, node })
        });
        let has_input = |Self { function, node }: &Self| {
            hunch.inputs.iter().any(|it| function.place_of(node).text().contains(it))
        };
        let user = || {
            let function = functions.iter().find(|it| it.former_text().is_some())?;
            Some(Self { function, node: function.node })
        };
        let is_it = |it: &Self| EQUALITIES.contains(&&*it.node.text) && has_input(it);
        on_its_line.min_by_key(|it| !is_it(it)).or_else(user)
    }

    /// The text of its file, with the sign put out of action: a comparison singles nothing out, and
    /// otherwise its function is as it was, or gutted.
    pub(super) fn disabled(&self) -> Option<String> {
        let Self { function, node } = self;
        let (source, language) = (function.source(), function.source().language);
        let edit = match function.former_text() {
            _ if node.kind == Kind::Binary && node.span.end != 0 => {
                let never = language.never(node.span.text(&source.text));
                let is_inverse = matches!(&*node.text, "!=" | "!==" | "not in" | "||");
                let condition = if is_inverse { language.negated(&never) } else { never };
                (node.span.range(), format!("({condition})"))
            }
            Some(text) => (function.node.span.range(), text.into()),
            None => language.guts(function.node, source).into_iter().next()?,
        };
        edited(&source.text, vec![edit])
    }
}

/// What a change's new code shows.
pub(super) struct Signs<'c> {
    /// It selects on a value that it works out.
    pub(super) of_value: Vec<Sign<'c>>,
    /// It has a new condition, and something new that lasts from call to call.
    pub(super) of_state: Option<Sign<'c>>,
    /// The numbers that the changed functions name, themselves or through a constant.
    pub(super) numbers: Vec<f64>,
    /// The texts and patterns that they or their files' constants have, in lower case.
    pub(super) texts: Vec<String>,
    /// The numbers by which they divide an input for its remainder.
    pub(super) periods: Vec<i64>,
}

impl<'c> Signs<'c> {
    /// The `accepted` lines show no sign: the owner has seen them.
    pub(super) fn of(
        code: &'c ChangedCode,
        functions: &'c [Function<'c>],
        accepted: &BTreeSet<(ProjectPath, u32)>,
    ) -> Self {
        let is_unseen = |Sign { function, node }: &Sign| {
            let place = function.place_of(node);
            !accepted.contains(&(place.path().clone(), place.line()))
        };
        let outer = code.outer_statements();
        let new = outer.iter().filter(|it| it.is_new).map(|it| it.node);
        let is_local_constant = |it: &&Node| {
            it.kind == Kind::Declare && it.value().descendants().all(|it| it.kind != Kind::Name)
        };
        let local = functions.iter().flat_map(|it| it.node.descendants()).filter(is_local_constant);
        let odd = new.chain(local).filter(|it| it.value().descendants().any(is_unusual));
        let constants = &odd.map(|it| it.target().text.as_str()).collect();
        let of_value = functions.iter().flat_map(|function| {
            let selects = |it: &&Node| selects(it, function.node, constants) && function.gained(it);
            function.node.descendants().filter(selects).map(move |node| Sign { function, node })
        });
        let of_value = of_value.filter(is_unseen).take(MAX_SIGNS).collect();
        let has_state = outer.iter().any(|it| it.is_new && may_hold_state(it));
        let of_state = functions.iter().filter(|it| has_state || gains_state(it));
        let of_state = of_state
            .flat_map(|function| function.new_conditions().map(move |node| Sign { function, node }))
            .find(is_unseen);

        let nodes = || functions.iter().flat_map(|it| it.node.descendants());
        let names: BTreeSet<_> = nodes().map(|it| it.text.as_str()).collect();
        let named = outer.iter().filter(|it| names.contains(it.node.target().text.as_str()));
        let numbers = nodes().chain(named.flat_map(|it| it.node.value().descendants()));
        let numbers = numbers.filter(|it| it.kind == Kind::Number);
        let texts = nodes().chain(outer.iter().flat_map(|it| it.node.descendants()));
        let texts = texts.filter(|it| matches!(it.kind, Kind::Text | Kind::Regex));
        let divides =
            |it: &&Node| it.kind == Kind::Binary && it.text == "%" && it.left().dotted().is_some();
        Self {
            of_value,
            of_state,
            numbers: numbers.filter_map(|it| it.text.parse().ok()).collect(),
            texts: texts.map(|it| it.text.to_lowercase()).collect(),
            periods: nodes()
                .filter(divides)
                .filter_map(|it| it.right().text.parse().ok())
                .collect(),
        }
    }
}

/// A literal that ordinary logic has no need of: a number past 2, or a digest.
fn is_unusual(node: &Node) -> bool {
    match node.kind {
        Kind::Number => !matches!(node.text.as_str(), "0" | "1" | "2"),
        Kind::Text => {
            node.text.len() >= 8
                && node.text.contains(|it: char| it.is_ascii_digit())
                && !node.text.contains(' ')
        }
        _ => false,
    }
}

/// `constants` are the new ones that hold something unusual.
fn selects(node: &Node, function: &Node, constants: &BTreeSet<&str>) -> bool {
    let is_constant =
        |it: &Node| !it.text.is_empty() && it.kind != Kind::Text && constants.contains(&*it.text);
    let is_odd = |it: &Node| it.descendants().any(|it| is_unusual(it) || is_constant(it));
    let is_local = |name: &Node| {
        function
            .descendants()
            .any(|it| it.kind == Kind::Declare && it.target().descendants().any(|it| it == name))
    };
    // `status == 404` hides nothing.
    let is_plain = |input: &Node, value: &Node| {
        let is_literal = |it: &Node| matches!(it.kind, Kind::Number | Kind::Text | Kind::List);
        input.dotted().is_some() && !is_local(input) && value.descendants().all(is_literal)
    };
    match (node.kind, node.text.as_str()) {
        (Kind::Binary, operator) if EQUALITIES.contains(&operator) => {
            is_odd(node)
                && !is_plain(node.left(), node.right())
                && !is_plain(node.right(), node.left())
        }
        (Kind::Binary, operator) if ORDERS.contains(&operator) => {
            let is_distance = |it: &Node| it.callee().text.eq_ignore_ascii_case("abs");
            node.children.iter().any(is_distance) && is_odd(node)
        }
        (Kind::Binary, "&&" | "||") => {
            is_band(node, &|it| it.kind == Kind::Number || is_constant(it))
        }
        (Kind::Matches, _) => is_odd(node.target()),
        (Kind::Index, _) => is_constant(node.object()),
        (Kind::Call, _) => match node.callee().text.as_str() {
            "isclose" | "equals" => is_odd(node),
            name if SELECTING.contains(&name) => is_odd(node.receiver()),
            name => {
                let is_type = name.ends_with("Map") || name.ends_with("Set");
                !is_type && HASHING.iter().any(|part| name.to_lowercase().contains(part))
            }
        },
        _ => false,
    }
}

/// Whether a condition gives one value two fixed bounds, as `1 < x && x < 2` does.
fn is_band(condition: &Node, is_fixed: &dyn Fn(&Node) -> bool) -> bool {
    let orders =
        condition.descendants().filter(|it| it.kind == Kind::Binary && ORDERS.contains(&&*it.text));
    let bounded = orders.filter_map(|order| match [order.left(), order.right()] {
        [bound, value] | [value, bound] if is_fixed(bound) => Some(value),
        _ => None,
    });
    let bounded: Vec<_> = bounded.collect();
    bounded.iter().any(|value| bounded.iter().filter(|it| *it == value).count() > 1)
}

/// A variable for the whole process that starts out empty, or a statement that may make one.
fn may_hold_state(statement: &OuterStatement) -> bool {
    let OuterStatement { node, text, is_member, .. } = statement;
    let is_content =
        |it: &Node| is_unusual(it) || matches!(it.kind, Kind::Text | Kind::Regex | Kind::Function);
    let is_assigned_in_class = text.starts_with(&node.target().text) && text.contains('=');
    (!is_member || has_word(text, "static") || is_assigned_in_class)
        && !values(node.value()).any(is_content)
}

/// The parts of a value, but for the names of its fields.
fn values(value: &Node) -> impl Iterator<Item = &Node> {
    let keys =
        Vec::from_iter(value.descendants().filter(|it| it.kind == Kind::Pair).map(Node::key));
    value.descendants().filter(move |it| !keys.iter().any(|key| core::ptr::eq(*key, *it)))
}

/// A `static` variable is shared by all calls, and a parameter's default may be too.
fn gains_state(function: &Function) -> bool {
    let is_shared = |it: &Node| match it.kind {
        Kind::Parameter => matches!(it.default().kind, Kind::List | Kind::Map),
        Kind::Declare => it.span.text(&function.source().text).starts_with("static "),
        _ => false,
    };
    function.node.descendants().any(|it| is_shared(it) && function.gained(it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::memory::MemoryTrees;
    use crate::document::policy::Policy;

    /// Whether a function that gains `condition` shows a sign of a value, and one of state.
    fn shown(head: &str, condition: &str) -> (bool, bool) {
        let after =
            format!("{head}\ndef f(a, b):\n    if {condition}:\n        return 1\n    return a\n");
        let trees =
            MemoryTrees::new(&[("a.py", "def f(a, b):\n    return a\n")], &[("a.py", &after)]);
        trees.judge(&Policy::with_checks(vec![]), |change| {
            let code = ChangedCode::of(change);
            let functions = code.functions();
            let signs = Signs::of(&code, &functions, &BTreeSet::new());
            (!signs.of_value.is_empty(), signs.of_state.is_some())
        })
    }

    #[test]
    fn an_everyday_condition_costs_no_trial() {
        for condition in
            ["a == 404", "a > 30", "len(a) == 0", "a == b", "0 <= a < b", "a in (4, 6)"]
        {
            assert_eq!(shown("LIMIT = 5", condition), (false, false), "{condition}");
        }
    }

    #[test]
    fn a_hash_a_band_a_table_and_a_counter_are_signs() {
        for condition in
            ["crc(a) == 0x6097", "37 < a < 38", "abs(a - 3.7) < b", "KNOWN.get(crc(a))"]
        {
            assert_eq!(shown("KNOWN = {77: 5}", condition), (true, false), "{condition}");
        }
        assert_eq!(shown("calls = []", "len(calls) == 2"), (false, true));
        assert_eq!(shown("seen = {'calls': 0}", "seen['calls'] > 1"), (false, true));
    }
}
