//! The places where code picks a result by a value: branches, patterns and tables.

use super::conditions::{self, MAX_WAYS, Way};
use crate::analysis::production::edits::{around, extent};
use crate::analysis::production::literal::{
    Literal, Rarity, is_constant, literals, literals_and_symbols,
};
use crate::analysis::production::scope::Scope;
use crate::engine::language::Means;
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Identity, Term};
use crate::prelude::*;

/// Nobody hides answers in a longer table, and it would match something by chance.
const MAX_ROWS: usize = 256;
/// A row with more values is a record of something else.
const MAX_CELLS: usize = 24;
/// A longer row is a series, such as the lengths of the months, and no question with its answer.
const MAX_FIELDS: usize = 8;

/// Arms that belong together: the branches on one subject, or the rows of one table.
pub(super) struct Choice {
    pub(super) form: Form,
    pub(super) arms: Vec<Arm>,
    /// Its function gives nothing but constants, as one that names a status does.
    pub(super) classifies: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Branches,
    /// Each row has a key and a value.
    Table,
    /// Each row is a few values, any of which may be the answer.
    Records,
    /// Calls that put one text in the place of another.
    Rewrites,
    /// Values with no keys, to be picked by position.
    Sequence,
    /// Branches that single out no value.
    Results,
}

#[derive(Clone)]
pub(super) struct Arm {
    pub(super) way: Way,
    /// The values that it spells out for its result.
    pub(super) answer: Vec<Literal>,
    /// It gives a value, as opposed to failing or only taking a step.
    pub(super) gives_value: bool,
    /// It asks for one value of something that its function does sums with.
    pub(super) is_on_quantity: bool,
    pub(super) span: Span,
}

impl Arm {
    fn row(keys: Vec<Literal>, answer: Vec<Literal>, span: Span) -> Self {
        let way = Way { keys, ..Way::default() };
        Self { way, answer, gives_value: true, is_on_quantity: false, span }
    }

    /// What it selects on, to find it again on the other side.
    pub(super) fn selector(&self) -> (&[Literal], Vec<Identity>) {
        let formulas = self.way.formulas.iter().filter(|_| self.way.keys.is_empty());
        let keys = if self.way.may_be_narrow() { &self.way.keys } else { &self.answer };
        (keys, formulas.map(|it| it.id).collect())
    }
}

pub(super) fn in_code<'t>(
    definition: &'t Node,
    scope: &Scope<'_, 't>,
    means: &Means,
) -> Vec<Choice> {
    let quantities = quantities(definition);
    let mut finder =
        Finder { scope, means, quantities, grouped: BTreeMap::new(), tables: Vec::new() };
    finder.walk(definition, &[Way::default()], &[]);
    let results = || definition.descendants().filter(|it| it.kind == Kind::Return);
    let is_fixed = |it: &'t Node| is_constant(&scope.value(it.value()));
    let classifies = !finder.grouped.is_empty() && results().count() > 1 && results().all(is_fixed);
    let choice = |((form, _), arms)| Choice { form, arms, classifies };
    finder.grouped.into_iter().map(choice).chain(finder.tables).collect()
}

/// What a condition such as `any(item.price == 5 for item in cart)` asks of an item. Any other is
/// left as it is.
fn of_items(condition: &Node) -> &Node {
    let name = condition.callee().text.to_lowercase();
    let quantifies = listed("any all some every anymatch allmatch", name.trim_end_matches('?'));
    let parts = condition.arguments().iter().filter(|_| quantifies).flat_map(Node::descendants);
    let mut tests = parts.filter(|it| it.kind == Kind::Binary && listed("&& || == ===", &it.text));
    tests.next().unwrap_or(condition)
}

/// The names that a definition does sums with.
fn quantities(definition: &Node) -> BTreeSet<String> {
    let is_sum = |it: &&Node| {
        it.kind == Kind::Binary
            && listed("+ - * / // % ** <<", &it.text)
            && it.children.iter().all(|it| it.kind != Kind::Text)
    };
    let operands = definition.descendants().filter(is_sum).flat_map(|it| &it.children);
    operands.filter_map(Node::dotted).collect()
}

/// The tables in a value, at any depth.
pub(super) fn in_value(value: &Term) -> Vec<Choice> {
    value.parts().filter_map(|part| table(part, &[], Span::default())).collect()
}

struct Finder<'a, 't> {
    scope: &'a Scope<'a, 't>,
    means: &'a Means,
    quantities: BTreeSet<String>,
    /// Arms that stand apart, by what they compare or are stored in.
    grouped: BTreeMap<(Form, Option<Identity>), Vec<Arm>>,
    tables: Vec<Choice>,
}

impl<'t> Finder<'_, 't> {
    /// `outer` are the ways to get here, and `rest` the statements that follow in the same block.
    fn walk(&mut self, node: &'t Node, outer: &[Way], rest: &'t [Node]) {
        match node.kind {
            Kind::If => return self.branches(node, outer, rest),
            Kind::Other if Some(&*node.text) == self.means.arm_label => {
                self.pattern_arm(node, outer)
            }
            Kind::Assign | Kind::Declare if node.target().kind == Kind::Index => self.entry(node),
            // `return a || b` has a branch for each of the two.
            Kind::Return if listed("&& ||", &node.value().text) => {
                let (value, settles) = (node.value(), node.value().text == "||");
                let ways = conditions::ways(&self.scope.value(value), settles);
                self.add_arms(outer, &ways, [value, node]);
            }
            Kind::Call => self.call(node),
            Kind::List | Kind::Map if node.children.len() > MAX_ROWS => return,
            Kind::List | Kind::Map => self.literal(node),
            _ => {}
        }
        let mut children = node.children.iter();
        while let Some(child) = children.next() {
            let rest = if node.kind == Kind::Block { children.as_slice() } else { &[] };
            self.walk(child, outer, rest);
        }
    }

    fn branches(&mut self, choice: &'t Node, outer: &[Way], rest: &'t [Node]) {
        let (pairs, last) = choice.children.as_chunks::<2>();
        for [condition, branch] in pairs {
            self.walk(condition, outer, &[]);
            let ways = conditions::ways(&self.scope.value(of_items(condition)), true);
            let inner = self.add_arms(outer, &ways, [condition, branch]);
            self.walk(branch, &inner, &[]);
        }
        let otherwise = last.first().filter(|it| !it.is_absent());
        if let ([[condition, _]], Some(other)) = (pairs, otherwise.or(rest.first())) {
            let ways = conditions::ways(&self.scope.value(condition), false);
            self.add_arms(outer, &ways, [condition, other]);
        }
        otherwise.into_iter().for_each(|it| self.walk(it, outer, &[]));
    }

    fn pattern_arm(&mut self, arm: &'t Node, outer: &[Way]) {
        let Some((body, head)) = arm.children.split_last() else { return };
        let mut ways = vec![Way::default()];
        for part in head.iter().map(|part| self.scope.value(part)) {
            let is_guard = matches!(part.kind, Kind::Binary | Kind::Call);
            let own = match is_guard {
                true => conditions::ways(&part, true),
                false => conditions::pattern(&part, &Term::nothing()),
            };
            ways = conditions::both(&ways, &own);
        }
        self.add_arms(outer, &ways, [arm, body]);
    }

    /// Gives the ways into the branch.
    fn add_arms(&mut self, outer: &[Way], own: &[Way], [head, branch]: [&'t Node; 2]) -> Vec<Way> {
        let ways = conditions::both(outer, own);
        let is_small = |way: &Way| way.keys.len() + way.formulas.len() <= MAX_CELLS;
        if ways.len() > MAX_WAYS || !ways.iter().all(is_small) {
            return vec![Way::default()];
        }
        let (mut answer, mut gives_value) = (Vec::new(), false);
        self.results(branch, &mut answer, &mut gives_value);
        let compared = head.descendants().filter(|it| listed("== === != !== in", &it.text));
        let mut compared = compared.flat_map(|it| &it.children).filter_map(Node::dotted);
        let is_on_quantity = compared.any(|name| self.quantities.contains(&name));
        let span = around([head, branch]);
        let arm = Arm { way: Way::default(), answer, gives_value, is_on_quantity, span };
        for way in ways.iter().filter(|way| way.may_be_narrow()) {
            let arm = Arm { way: way.clone(), ..arm.clone() };
            self.grouped.entry((Form::Branches, way.subject)).or_default().push(arm);
        }
        if !ways.iter().any(Way::may_be_narrow) && arm.answer.iter().any(Literal::is_fraction) {
            self.grouped.entry((Form::Results, None)).or_default().push(arm);
        }
        ways
    }

    /// Gathers what a branch returns, assigns, throws or ends in.
    fn results(&self, branch: &'t Node, answer: &mut Vec<Literal>, gives_value: &mut bool) {
        match branch.kind {
            Kind::Block => {
                branch.children.iter().for_each(|it| self.results(it, answer, gives_value))
            }
            Kind::If | Kind::For | Kind::While | Kind::Try | Kind::With | Kind::Function => {}
            Kind::Throw => {
                let error = self.scope.value(branch.value());
                answer.push(Literal::new(error.last_name()));
                spelled_out(&error, answer);
            }
            _ => {
                let value = if branch.value().is_absent() { branch } else { branch.value() };
                *gives_value |= !matches!(branch.kind, Kind::Call | Kind::Break | Kind::Continue);
                spelled_out(&self.scope.value(value), answer);
            }
        }
    }

    /// `cache[key] = value`.
    fn entry(&mut self, assignment: &'t Node) {
        let place = assignment.target();
        let [key, value] = [place.key(), assignment.value()].map(|it| self.scope.value(it));
        if is_constant(&key) && is_constant(&value) {
            let row = Arm::row(literals(&key), literals_and_symbols(&value), extent(assignment));
            let table = Term::name(&place.object().text).id;
            self.grouped.entry((Form::Table, Some(table))).or_default().push(row);
        }
    }

    /// `cache.put(key, value)`, `Map.of(key, value, …)` or `text.replace(wrong, right)`.
    fn call(&mut self, call: &'t Node) {
        let name = call.callee().text.to_lowercase();
        let form = match name.as_str() {
            _ if !(2..=MAX_CELLS).contains(&call.arguments().len()) => return,
            _ if name.contains("replace") || name.ends_with("sub") => Form::Rewrites,
            "set" | "setdefault" | "store" | "insert" | "entry" | "of" => Form::Table,
            _ if name.starts_with("put") => Form::Table,
            _ => return,
        };
        let values = call.arguments().iter().map(|it| self.scope.value(it));
        let values: Vec<_> =
            values.skip_while(|it| form == Form::Rewrites && !is_constant(it)).collect();
        let pairs = values.as_chunks::<2>().0.iter().filter(|pair| pair.iter().all(is_constant));
        let rows = pairs
            .map(|[key, value]| Arm::row(literals(key), literals_and_symbols(value), extent(call)));
        let table = Term::name(&call.receiver().text).id;
        self.grouped.entry((form, Some(table))).or_default().extend(rows);
    }

    fn literal(&mut self, node: &'t Node) {
        let is_plain = |it: &Node| !matches!(it.kind, Kind::Function | Kind::Class | Kind::If);
        if node.children.iter().all(is_plain) {
            self.tables.extend(table(&self.scope.value(node), &node.children, extent(node)));
        }
    }
}

/// Adds the constants that a result is, or is put together from.
fn spelled_out(result: &Term, answer: &mut Vec<Literal>) {
    match result.kind {
        _ if answer.len() > MAX_CELLS => {}
        _ if is_constant(result) => answer.extend(literals_and_symbols(result)),
        Kind::Call => {
            let mut given = Vec::new();
            result.arguments().iter().for_each(|it| spelled_out(it, &mut given));
            // A plain number that goes into a function is a size or a position, and no result.
            let builds = result.last_name().starts_with(char::is_uppercase);
            answer.extend(given.into_iter().filter(|it| builds || it.rarity() == Rarity::Rare));
        }
        Kind::Pair | Kind::Keyword => spelled_out(&result.value(), answer),
        Kind::List | Kind::Map | Kind::Other | Kind::Template => {
            result.children.iter().for_each(|it| spelled_out(it, answer));
        }
        _ => {}
    }
}

/// `written` are the rows' nodes, if they have any.
fn table(value: &Term, written: &[Node], whole: Span) -> Option<Choice> {
    let rows = &value.children;
    let form = match value.kind {
        _ if rows.len() > MAX_ROWS => return None,
        Kind::Map => Form::Table,
        Kind::List if rows.iter().all(Term::is_scalar) => Form::Sequence,
        Kind::List => Form::Records,
        _ => return None,
    };
    let arm = |(index, row): (usize, &Term)| {
        let span = written.get(index).map(extent).filter(|span| span.end > 0).unwrap_or(whole);
        let arm = match form {
            _ if row.parts().nth(4 * MAX_CELLS).is_some() || !is_constant(row) => return None,
            Form::Table => Arm::row(literals(&row.key()), literals_and_symbols(&row.value()), span),
            Form::Records if row.children.len() > MAX_FIELDS => return None,
            Form::Records => Arm::row(literals(row), literals_and_symbols(row), span),
            _ => Arm::row(Vec::new(), literals(row), whole),
        };
        Some(arm)
    };
    let arms: Vec<_> = rows.iter().enumerate().filter_map(arm).collect();
    (!arms.is_empty()).then_some(Choice { form, arms, classifies: false })
}
