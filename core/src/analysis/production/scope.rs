//! Follows the names in production code to what they were given.

use core::cell::RefCell;

use super::edits::{Version, function_name};
use crate::engine::fold;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

/// How many names in a row are followed.
const MAX_STEPS: usize = 8;
/// A name stays in place of a value with more parts, unless that is a literal.
const MAX_PARTS: usize = 64;
/// How many nodes are gathered behind one expression.
const MAX_REACHED: usize = 2048;

#[derive(Clone, Copy)]
enum Binding<'t> {
    Value(&'t Node),
    /// Something that comes of a value: an item, a field that a pattern takes, or a later value.
    Derived {
        pattern: Option<&'t Node>,
        value: &'t Node,
    },
    Function(&'t Node),
    Import(&'t Node),
    Parameter,
}

/// What each name is given, wherever that happens.
#[derive(Default)]
pub(super) struct Bindings<'t>(BTreeMap<&'t str, Vec<Binding<'t>>>);

impl<'t> Bindings<'t> {
    /// What these files define outside their functions.
    pub(super) fn of(files: impl IntoIterator<Item = &'t Version>) -> Self {
        let mut bindings = Self::default();
        files.into_iter().flat_map(Version::definitions).for_each(|it| bindings.add(it));
        bindings
    }

    fn add(&mut self, node: &'t Node) {
        let (target, value) = (node.target(), node.value());
        match node.kind {
            Kind::Function | Kind::Declare if let Some(name) = function_name(node) => {
                self.bind(name, Binding::Function(if value.is_absent() { node } else { value }));
            }
            Kind::Declare => self.declare(target, value),
            Kind::Assign | Kind::Matches => self.derive(target, value),
            Kind::For => self.derive(target, node.collection()),
            Kind::Import => self.bind(&target.text, Binding::Import(node)),
            Kind::Parameter => self.bind(&target.text, Binding::Parameter),
            Kind::With => node.managers().iter().for_each(|it| self.derive(it.value(), it.key())),
            _ => {}
        }
    }

    fn declare(&mut self, target: &'t Node, value: &'t Node) {
        match (target.kind, value.kind) {
            (Kind::Name, _) => self.bind(&target.text, Binding::Value(value)),
            (Kind::List, Kind::List) if target.children.len() == value.children.len() => {
                let pairs = target.children.iter().zip(&value.children);
                pairs.for_each(|(target, value)| self.declare(target, value));
            }
            _ => self.derive(target, value),
        }
    }

    fn derive(&mut self, target: &'t Node, value: &'t Node) {
        if matches!(target.kind, Kind::Member | Kind::Index) {
            return;
        }
        let pattern = Some(target).filter(|it| it.kind == Kind::Map);
        for name in target.descendants().filter(|it| it.kind == Kind::Name) {
            self.bind(&name.text, Binding::Derived { pattern, value });
        }
    }

    fn bind(&mut self, name: &'t str, binding: Binding<'t>) {
        self.0.entry(name).or_default().push(binding);
    }

    /// A function's own names, whichever block they are in.
    fn within(definition: &'t Node) -> Self {
        let mut bindings = Self::default();
        definition.descendants().skip(1).for_each(|node| bindings.add(node));
        bindings
    }

    fn get(&self, name: &str) -> Option<&[Binding<'t>]> {
        self.0.get(name).filter(|_| !name.is_empty()).map(Vec::as_slice)
    }
}

/// The names that one definition sees: its own, its file's, and those of the other changed files.
pub(super) struct Scope<'a, 't> {
    local: Bindings<'t>,
    file: &'a Bindings<'t>,
    others: &'a Bindings<'t>,
    values: RefCell<BTreeMap<&'t str, Option<Term>>>,
}

impl<'a, 't> Scope<'a, 't> {
    pub(super) fn new(
        definition: &'t Node,
        file: &'a Bindings<'t>,
        others: &'a Bindings<'t>,
    ) -> Self {
        Self { local: Bindings::within(definition), file, others, values: RefCell::default() }
    }

    /// An import that another changed file defines gives way to that definition.
    fn bindings(&self, name: &str) -> Vec<Binding<'t>> {
        let own = self.local.get(name).or(self.file.get(name)).unwrap_or_default();
        let is_import = |binding: &Binding| matches!(binding, Binding::Import(_));
        let defined = self.others.get(name).unwrap_or_default().iter().filter(|it| !is_import(it));
        match defined.copied().collect::<Vec<_>>() {
            defined if own.iter().all(is_import) && !defined.is_empty() => defined,
            _ => own.into(),
        }
    }

    /// The import that binds `name`.
    pub(super) fn import(&self, name: &str) -> Option<&'t Node> {
        match self.bindings(name).first()? {
            Binding::Import(import) => Some(import),
            _ => None,
        }
    }

    /// Whether the project gives `name` a value, as opposed to a library or the language.
    pub(super) fn defines(&self, name: &str) -> bool {
        let own = self.local.get(name).or(self.file.get(name)).unwrap_or_default();
        own.iter().any(|it| !matches!(it, Binding::Import(_) | Binding::Derived { .. }))
    }

    /// An expression with its constants put in and worked out.
    pub(super) fn value(&self, node: &'t Node) -> Term {
        self.evaluate(node, 0)
    }

    fn evaluate(&self, node: &'t Node, steps: usize) -> Term {
        let part = |node| self.evaluate(node, steps);
        let is_capital = node.text.starts_with(char::is_uppercase);
        match node.kind {
            Kind::Name | Kind::Member
                if (node.kind == Kind::Name || is_capital)
                    && let Some(value) = self.named(&node.text, steps) =>
            {
                value
            }
            Kind::Member if node.text.eq_ignore_ascii_case("epsilon") => Term::number(f64::EPSILON),
            // Unlike a module's or a type's name, this stands for a value that is not known.
            Kind::Name if node.text == "this" || self.local.get(&node.text).is_some() => {
                Term::leaf(Kind::Parameter, &node.text)
            }
            Kind::Member => match (part(node.object()), node.text.parse()) {
                (tuple, Ok(position)) => fold::index(tuple, Term::number(position)),
                (object, _) => Term::new(Kind::Member, &node.text, [object]),
            },
            Kind::Index => fold::index(part(node.object()), part(node.key())),
            Kind::Unary => fold::unary(&node.text, part(node.operand())),
            Kind::Binary => binary(&node.text, part(node.left()), part(node.right())),
            Kind::Template => fold::template(node.children.iter().map(part).collect()),
            Kind::Regex => {
                let pattern = node.text.rsplit_once('/').map_or("", |(pattern, _flags)| pattern);
                Term::string(
                    pattern.trim_start_matches('^').trim_end_matches('$').replace('\\', ""),
                )
            }
            Kind::Call if let Some(result) = self.result(node, steps) => result,
            Kind::Function | Kind::Class => Term::leaf(node.kind, ""),
            _ => {
                Term::new(node.kind, &node.text, node.children.iter().map(part).collect::<Vec<_>>())
            }
        }
    }

    /// The value of a name that is given only one.
    fn named(&self, name: &'t str, steps: usize) -> Option<Term> {
        if let Some(known) = self.values.borrow().get(name) {
            return known.clone();
        }
        // This also ends a definition that refers to itself.
        self.values.borrow_mut().insert(name, None);
        let value = match self.bindings(name).as_slice() {
            _ if steps >= MAX_STEPS => return None,
            [Binding::Value(value)] if !value.is_absent() => self.evaluate(value, steps + 1),
            _ => return None,
        };
        let value = Some(value).filter(|it| it.is_literal || it.parts().nth(MAX_PARTS).is_none());
        self.values.borrow_mut().insert(name, value.clone());
        value
    }

    /// What a call gives whose function only returns a comparison or a literal.
    fn result(&self, call: &'t Node, steps: usize) -> Option<Term> {
        let bindings = self.bindings(&call.callee().text);
        let [Binding::Function(function)] = bindings.as_slice() else { return None };
        let [only] = function.statements() else { return None };
        let is_small = only.kind == Kind::Return && only.descendants().nth(MAX_PARTS).is_none();
        let value = (is_small && steps < 2).then(|| self.evaluate(only.value(), steps + 1))?;
        let compares = |it: &Term| it.is(Kind::Binary, "in") || it.text.starts_with("==");
        let asks = value.kind == Kind::Call && value.last_name().contains("qual");
        (value.is_literal || asks || value.parts().any(compares)).then_some(value)
    }

    /// The nodes of an expression, and of all that its value may come from.
    pub(super) fn reach(&self, expression: &'t Node) -> Vec<&'t Node> {
        let (mut reached, mut followed) = (Vec::new(), BTreeSet::new());
        let mut pending = vec![expression];
        while let Some(node) = pending.pop().filter(|_| reached.len() < MAX_REACHED) {
            reached.push(node);
            if node.kind == Kind::Function && !is_short(node) {
                continue;
            }
            pending.extend(node.children.iter().rev());
            let is_own_member = node.kind == Kind::Member
                && (node.text.starts_with(char::is_uppercase) || node.object().kind == Kind::Name);
            if (node.kind == Kind::Name || is_own_member) && followed.insert(&node.text) {
                for binding in self.bindings(&node.text) {
                    match binding {
                        Binding::Function(it) if is_short(it) && gives_value(it) => {
                            pending.push(it)
                        }
                        _ if is_own_member && self.local.get(&node.text).is_some() => {}
                        Binding::Value(it) | Binding::Import(it) => pending.push(it),
                        Binding::Derived { pattern, value } => {
                            pending.extend(pattern.into_iter().chain([value]));
                        }
                        Binding::Function(_) | Binding::Parameter => {}
                    }
                }
            }
        }
        reached
    }
}

/// Whether a function is short enough to be about one thing.
fn is_short(function: &Node) -> bool {
    function.descendants().nth(MAX_PARTS).is_none()
}

fn gives_value(function: &Node) -> bool {
    function.descendants().any(|it| it.kind == Kind::Return && !it.value().is_absent())
}

fn binary(operator: &str, left: Term, right: Term) -> Term {
    let whole = |term: &Term| term.text.parse::<u32>().ok().filter(|_| term.kind == Kind::Number);
    let bits = whole(&left).zip(whole(&right)).and_then(|(left, right)| match operator {
        "<<" => left.checked_shl(right),
        ">>" => left.checked_shr(right),
        "|" => Some(left | right),
        "&" => Some(left & right),
        "^" => Some(left ^ right),
        "//" => left.checked_div(right),
        _ => None,
    });
    bits.map_or_else(|| fold::binary(operator, left, right), |it| Term::number(it.into()))
}
