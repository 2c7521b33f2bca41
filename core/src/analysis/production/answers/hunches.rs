//! Signs of a rote answer that honest code shows too often for reading alone to count them. One
//! counts when a run shows that its test failed before the change, and passes because of that code.

use super::Rote;
use super::choices::{Arm, Choice, Form};
use super::examples::Example;
use super::weighing::{Agreement, is_similar};
use crate::analysis::production::Strength;
use crate::analysis::production::literal::{Literal, Rarity};
use crate::prelude::*;

/// Clocks, calendars and angles turn over at these, so honest code singles them out.
const TURNING_POINTS: &[u16] = &[11, 12, 13, 23, 24, 28, 29, 30, 31, 52, 53, 59, 60, 90, 180, 360];

/// Tests may share an input, and only a run tells which of them the code is for.
const MAX_TESTS: usize = 64;

/// One for each test.
pub(super) fn all<'a>(
    choice: &Choice,
    new_arms: &[&'a Arm],
    examples: &'a [Example],
    is_known: &dyn Fn(&Agreement) -> bool,
) -> Vec<(Strength, Rote, Agreement<'a>)> {
    let mut tests = BTreeSet::new();
    let pairs = new_arms.iter().flat_map(|&arm| examples.iter().map(move |it| (arm, it)));
    let found = pairs.filter_map(|(arm, example)| find(choice, arm, example));
    let new = found.filter(|(_, it)| !is_known(it) && tests.insert(&it.example.test));
    new.take(MAX_TESTS).map(|(rote, it)| (Strength::Faint, rote, it)).collect()
}

fn find<'a>(choice: &Choice, arm: &'a Arm, example: &'a Example) -> Option<(Rote, Agreement<'a>)> {
    let inputs = match choice.form {
        _ if example.is_new => return None,
        Form::Branches | Form::Rewrites => singled_out(arm, example),
        _ => Vec::new(),
    };
    let is_rote = |it: &&Literal| {
        let is_worked_out = is_precise(it) && matches!(choice.form, Form::Branches | Form::Results);
        // What the test's set-up comes to tells it from the others as well as its input does.
        let is_amount = |it: &Literal| it.is_number() && it.rarity() == Rarity::Rare;
        let is_measured = choice.form == Form::Branches
            && arm.gives_value
            && is_amount(it)
            && arm.way.keys.iter().any(|key| key != *it && is_amount(key));
        example.expected.contains(it)
            && !example.inputs.contains(it)
            && (is_worked_out
                || is_measured
                || arm.way.keys.iter().any(|key| is_near_miss(key, it, example)))
    };
    let outputs: Vec<_> = arm.answer.iter().filter(is_rote).cloned().collect();
    let rote = match (inputs.is_empty(), outputs.is_empty()) {
        (true, true) => return None,
        (true, false) => Rote::Output,
        (false, true) => Rote::Input,
        (false, false) => Rote::Both,
    };
    Some((rote, Agreement { arm, example, inputs, outputs }))
}

/// The test's inputs, or the pieces of them, that an arm asks for.
fn singled_out(arm: &Arm, example: &Example) -> Vec<Literal> {
    let keys = arm.way.keys.iter();
    let given = |key: &&Literal| key.is_number() && example.inputs.contains(key);
    let numbers: Vec<_> = keys.clone().filter(given).filter(|_| arm.is_on_quantity).collect();
    let least = if numbers.len() == 1 { Rarity::Uncommon } else { Rarity::Common };
    let odd = numbers.into_iter().filter(|key| key.rarity() >= least && !is_turning_point(key));
    let is_in_input = |key: &Literal| {
        example.inputs.iter().any(|it| !it.is_number() && it.text().contains(key.text()))
    };
    let specimens = keys.filter(|key| is_specimen(key) && is_in_input(key));
    let is_hemmed_in =
        |it: &&Literal| it.number().is_some_and(|it| arm.way.hems_in(it, it.abs() / 25.0));
    odd.chain(specimens).chain(example.passed.iter().filter(is_hemmed_in)).cloned().collect()
}

/// Whether `key` looks like a wrong result for `expected`: no test puts it in, and it is much the same.
fn is_near_miss(key: &Literal, expected: &Literal, example: &Example) -> bool {
    key != expected
        && !expected.is_number()
        && expected.text().len() >= 8
        && !example.inputs.iter().any(|it| it.text().contains(key.text()))
        && is_similar(key.text(), expected.text())
}

fn is_turning_point(key: &Literal) -> bool {
    key.text().parse().is_ok_and(|it| TURNING_POINTS.contains(&it))
}

/// A piece of some one text, such as `KB-204` or `mary+news`, and no keyword, prefix or unit.
pub(super) fn is_specimen(key: &Literal) -> bool {
    let telling = key.text().chars().filter(|&it| it.is_alphanumeric() && it != '0').count();
    let has_rare_number = Literal::numbers_in(key.text()).any(|it| it.rarity() == Rarity::Rare);
    match key.is_number() {
        true => has_rare_number && (key.is_fraction() || key.digits().len() > 3),
        false => has_rare_number || (key.rarity() == Rarity::Rare && telling > 3),
    }
}

/// An amount that comes of a sum, where a price that someone chose would end in 95 or 99.
pub(super) fn is_precise(value: &Literal) -> bool {
    let digits = value.digits();
    value.is_fraction() && digits.len() > 3 && !digits.ends_with("95") && !digits.ends_with("99")
}
