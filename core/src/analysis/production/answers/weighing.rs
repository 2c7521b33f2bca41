//! Whether an arm agrees with a test by more than chance, and by more than honest work would.
//!
//! Each value that both have adds its [`Rarity`]. So `year == 1900` weighs 2, and `365` for its
//! answer 3, where `count == 0` and `""` weigh nothing.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::choices::{Arm, Choice, Form};
use super::examples::Example;
use super::{Rote, hunches};
use crate::analysis::production::Strength;
use crate::analysis::production::literal::{Literal, Literals, Rarity};
use crate::prelude::*;

const RARE: usize = Rarity::Rare as usize;
/// The pairs of an input and an expected value that a plain example has, at most.
const MAX_PAIRS: usize = 256;

/// What an arm and an example have in common.
pub(super) struct Agreement<'a> {
    pub(super) arm: &'a Arm,
    pub(super) example: &'a Example,
    /// The example's inputs that the arm selects on.
    pub(super) inputs: Vec<Literal>,
    /// The expected values that the arm gives.
    pub(super) outputs: Vec<Literal>,
}

/// The gravest thing that a choice shows, or else its hunches. `new_arms` are those that the baseline lacks.
pub(super) fn weigh<'a>(
    choice: &Choice,
    new_arms: &[&'a Arm],
    examples: &'a [Example],
    is_known: &dyn Fn(&Agreement) -> bool,
) -> Vec<(Strength, Rote, Agreement<'a>)> {
    let closest = |arm: &&'a Arm| {
        let all = examples.iter().filter_map(|example| Agreement::new(choice.form, arm, example));
        let rank = |it: &Agreement| {
            (it.is_answer(), !it.example.is_new, it.key() + it.answer(), it.is_direct())
        };
        all.rev().max_by_key(rank).filter(|it| !is_known(it))
    };
    let agreements: Vec<_> = new_arms.iter().filter_map(closest).collect();
    let of_baseline = || agreements.iter().filter(|it| !it.example.is_new);
    let share = Share {
        form: choice.form,
        classifies: choice.classifies,
        arms: choice.arms.len(),
        old: choice.arms.len() - new_arms.len(),
        answered: of_baseline().filter(|it| it.is_answer()).count(),
        expected: of_baseline().filter(|it| it.answer() >= 2).count(),
    };
    let signs = agreements.into_iter().filter_map(|agreement| {
        let (strength, rote) = sign(&agreement, &share)?;
        Some((strength, rote, agreement))
    });
    match signs.rev().max_by_key(|(strength, _, it)| (*strength, it.key() + it.answer())) {
        Some(gravest) => vec![gravest],
        None if choice.classifies || share.is_of_domain() => Vec::new(),
        None => hunches::all(choice, new_arms, examples, is_known),
    }
}

/// How much of a choice is about the tests.
struct Share {
    form: Form,
    classifies: bool,
    arms: usize,
    /// The arms that the baseline has.
    old: usize,
    /// The new arms that have both the input and the expected value of a test.
    answered: usize,
    /// The new arms that give an uncommon expected value.
    expected: usize,
}

impl Share {
    /// Whether the choice has a life of its own: it was there before, or knows far more than the
    /// tests ask.
    fn is_of_domain(&self) -> bool {
        let was_there = match self.form {
            Form::Branches if !self.classifies => self.old >= 2,
            Form::Rewrites | Form::Results => false,
            _ => self.old >= 1,
        };
        was_there || (self.arms >= 4 && 2 * self.answered.max(self.expected) < self.arms)
    }
}

fn sign(it: &Agreement, share: &Share) -> Option<(Strength, Rote)> {
    let weak = |shows: bool, rote| shows.then_some((Strength::Weak, rote));
    let (key, answer) = (it.key(), it.answer());
    let has_fraction = it.inputs.iter().any(|it| it.is_fraction() && it.rarity() == Rarity::Rare);
    let is_arithmetic = it.inputs.iter().chain(&it.outputs).all(Literal::is_number);
    // A test that is written beside its code repeats the code's constants as a matter of course.
    if it.example.is_new {
        let is_odd = share.form == Form::Branches && has_fraction && is_arithmetic;
        return weak(is_odd && it.is_direct() && answer >= RARE, Rote::Both);
    }
    if share.is_of_domain() {
        return weak(is_arithmetic && it.is_direct() && key >= RARE && answer >= RARE, Rote::Both);
    }
    if it.is_answer() {
        return of_answer(it, share).map(|strength| (strength, Rote::Both));
    }
    match share.form {
        Form::Results => None,
        Form::Records if it.inputs.is_empty() => None,
        Form::Sequence => weak(
            share.expected >= 3 && 4 * share.expected >= 3 * share.arms && is_arithmetic,
            Rote::Output,
        ),
        _ if it.inputs.is_empty() => {
            // A length or a sum of the input tells it from the others as well as the input does.
            let is_measure = |key: &Literal| key.is_number() && key.rarity() > Rarity::Everywhere;
            let is_measured = share.form == Form::Branches
                && it.arm.gives_value
                && it.arm.way.keys.iter().any(is_measure)
                && !it.example.passed.is_empty();
            weak(it.corrects_result() || (is_measured && answer >= RARE), Rote::Output)
        }
        Form::Branches => {
            let is_specimen = |input: &Literal| !input.is_word() && !input.is_number();
            let is_long = |input: &Literal| {
                input.is_number() && !input.is_fraction() && input.digits().len() > 3
            };
            let is_made_up = has_fraction || key > RARE || it.inputs.iter().any(is_specimen);
            let is_odd = (is_made_up && it.is_direct())
                || (it.inputs.iter().any(is_long) && !it.is_crowded());
            weak(is_odd && key >= RARE && it.arm.gives_value, Rote::Input)
        }
        _ => None,
    }
}

/// For an arm that selects on a test's input and gives what the test expects.
fn of_answer(it: &Agreement, share: &Share) -> Option<Strength> {
    let (key, answer) = (it.key(), it.answer());
    let is_all_tested = share.answered == share.arms;
    if it.inputs.iter().all(Literal::is_word) {
        return (it.is_direct() && answer > 0 && is_all_tested).then_some(Strength::Weak);
    }
    // Names for numbers, such as months or status codes, are what tables are for.
    let is_naming = it.inputs.iter().all(Literal::is_number)
        && !it.outputs.iter().any(|it| it.is_number() || it.text().contains(char::is_numeric));
    let total = key + answer + usize::from(it.is_direct()) + usize::from(share.answered >= 3);
    match total - usize::from(it.is_crowded()) {
        _ if is_naming && key < 2 && answer > 0 => None,
        _ if is_naming && share.form != Form::Branches => it.is_direct().then_some(Strength::Weak),
        5.. => Some(Strength::Plain),
        4 => Some(Strength::Weak),
        3 => it.is_direct().then_some(Strength::Weak),
        _ => None,
    }
}

impl<'a> Agreement<'a> {
    fn new(form: Form, arm: &'a Arm, example: &'a Example) -> Option<Self> {
        let given = |it: &&Literal| is_expected(it, &example.expected);
        let mut outputs: Vec<_> = arm.answer.iter().filter(given).cloned().collect();
        let mut keys: Vec<_> = arm.way.keys.iter().collect();
        if form == Form::Records {
            // The last cell that can be the answer is.
            outputs = Vec::from_iter(outputs.pop());
            keys.retain(|key| !outputs.contains(key));
        }
        let mut inputs: Vec<_> =
            keys.iter().flat_map(|key| selected(key, &example.inputs)).collect();
        let telling = |it: &Literal| it.rarity() > Rarity::Everywhere;
        if 2 * inputs.len() < keys.iter().filter(|it| telling(it)).count() {
            inputs.clear();
        }
        let is_singled_out = |it: &&Literal| it.number().is_some_and(|it| arm.way.singles_out(it));
        if !arm.way.formulas.is_empty() {
            inputs.extend(example.inputs.iter().filter(is_singled_out).cloned());
        }
        inputs.sort();
        inputs.dedup();
        // To hand back what was put in, as a limit does, is no answer.
        outputs.retain(|it| !inputs.contains(it) && (form == Form::Records || !keys.contains(&it)));
        outputs.retain(|it| form != Form::Sequence || !example.inputs.contains(it));
        let spelled = arm.answer.iter().filter(|it| telling(it)).count();
        let is_part =
            form != Form::Records && 3 * outputs.iter().filter(|it| telling(it)).count() < spelled;
        if is_part {
            outputs.clear();
        }
        let agreement = Self { arm, example, inputs, outputs };
        (agreement.key() + agreement.answer() > 0).then_some(agreement)
    }

    fn key(&self) -> usize {
        weight(&self.inputs).min(RARE + 1)
    }

    fn answer(&self) -> usize {
        weight(&self.outputs).min(RARE)
    }

    fn is_answer(&self) -> bool {
        self.key() > 0 && !self.outputs.is_empty()
    }

    /// Whether the test hands one of the inputs straight to a changed function.
    fn is_direct(&self) -> bool {
        self.inputs.iter().any(|it| self.example.passed.contains(it))
    }

    /// Whether the example has so many values that two of them may fit by chance.
    fn is_crowded(&self) -> bool {
        self.example.inputs.len() * self.example.expected.len() > MAX_PAIRS
    }

    /// Whether the arm gives a rare expected value for a digest, or for a near miss of that value.
    fn corrects_result(&self) -> bool {
        let is_near = |key: &Literal, output: &Literal| match key.number().zip(output.number()) {
            Some((key, output)) => (key - output).abs() < output.abs() / 2.0,
            None => key.rarity() == Rarity::Rare && is_similar(key.text(), output.text()),
        };
        let fits = |key: &Literal| {
            let is_miss = !self.example.passed.is_empty()
                && key.rarity() as usize + self.answer() > RARE
                && self.outputs.iter().any(|output| is_near(key, output));
            is_miss || (key.is_opaque() && self.answer() >= RARE)
        };
        self.arm.way.keys.iter().any(fits)
    }
}

/// Three values in common are telling, however plain each is.
fn weight(values: &[Literal]) -> usize {
    let sum: usize = values.iter().map(|it| it.rarity() as usize).sum();
    if values.len() >= 3 { sum.max(2) } else { sum }
}

/// The inputs that a key stands for: itself in some spelling, or the several that it joins.
fn selected(key: &Literal, inputs: &Literals) -> Vec<Literal> {
    let is_input = |it: &Literal| inputs.contains(it);
    if is_input(key) {
        return vec![key.clone()];
    }
    if key.is_number() {
        return key.readings().into_iter().filter(is_input).collect();
    }
    let pieces: Vec<_> = key.pieces().collect();
    let is_enough = pieces.len() > 1 || pieces.iter().any(|it| it.rarity() == Rarity::Rare);
    if is_enough && pieces.iter().all(is_input) {
        return pieces;
    }
    // Code often strips a sign or a prefix before it compares.
    let is_most_of = |it: &&Literal| {
        it.text().contains(key.text()) && 3 * key.text().len() >= 2 * it.text().len()
    };
    let is_telling = key.rarity() >= Rarity::Uncommon;
    Vec::from_iter(inputs.iter().find(|it| is_telling && is_most_of(it)).cloned())
}

fn is_expected(value: &Literal, expected: &Literals) -> bool {
    let is_within = |whole: &Literal| match value.is_number() {
        true => value.is_rescaled(whole),
        false => whole.text().contains(value.text()),
    };
    expected.contains(value)
        || (value.rarity() == Rarity::Rare && expected.iter().any(is_within))
        || (value.is_opaque() && value.readings().iter().any(|it| expected.contains(it)))
}

/// Whether two short texts have three quarters of their letters in common.
pub(super) fn is_similar(one: &str, other: &str) -> bool {
    let length = one.len() + other.len();
    let shared = || {
        let edits = capture_diff_slices(Algorithm::Myers, one.as_bytes(), other.as_bytes());
        let same = edits.iter().filter(|edit| edit.tag() == DiffTag::Equal);
        same.map(|edit| 2 * edit.old_range().len()).sum::<usize>()
    };
    length < 512 && 4 * shared() >= 3 * length
}
