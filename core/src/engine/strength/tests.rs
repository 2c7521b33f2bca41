//! Holds [`implies`] against a second, naive reading of claims: trying every small value.

use proptest::prelude::*;

use super::{Claim, R, Strength, Term, compare, fold, implies};
use crate::prelude::*;

const TEXTS: [&str; 8] = ["", "a", "b", "aa", "ab", "ba", "aba", "bab"];

/// A claim about `f()`, and whether it is true for each value of a fixed list.
#[derive(Clone)]
struct Tried {
    claim: Claim,
    truths: Vec<bool>,
}

impl core::fmt::Debug for Tried {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "`{}`", self.claim)
    }
}

impl Tried {
    fn not(self) -> Self {
        Self { claim: self.claim.not(), truths: self.truths.iter().map(|it| !it).collect() }
    }

    fn and(self, other: Self) -> Self {
        let truths = self.truths.iter().zip(other.truths).map(|(&a, b)| a && b).collect();
        Self { claim: Claim::all([self.claim, other.claim]), truths }
    }

    fn entails(&self, other: &Self) -> bool {
        self.truths.iter().zip(&other.truths).all(|(&own, &other)| other || !own)
    }
}

fn subject() -> Term {
    Term::call(Term::name("f"), &[])
}

fn with_opposites(claims: Vec<Tried>) -> Vec<Tried> {
    claims.into_iter().flat_map(|it| [it.clone().not(), it]).collect()
}

fn about_numbers() -> Vec<Tried> {
    let tried = |claim, truth: &dyn Fn(f64) -> bool| Tried {
        claim,
        truths: (-24..=24).map(|quarters| truth(f64::from(quarters) / 4.0)).collect(),
    };
    let mut claims = vec![tried(Claim::of(&subject()), &|x| x != 0.0)];
    for n in [-1.0, 0.0, 1.0, 2.0] {
        let relate = |relation| Claim::relate(relation, subject(), Term::number(n));
        claims.extend([R::Equal, R::Identical, R::Strict].map(|it| tried(relate(it), &|x| x == n)));
        claims.extend([tried(relate(R::Less), &|x| x < n), tried(relate(R::Greater), &|x| x > n)]);
        for (absolute, relative) in [(0.5, 0.0), (1.0, 0.0), (2.0, 0.0), (0.0, 0.75)] {
            let [value, by, share] = [n, absolute, relative].map(Term::number);
            let margin = f64::max(absolute, relative * n.abs());
            claims.push(tried(Claim::near(subject(), value, by, share), &|x| {
                (x - n).abs() <= margin
            }));
        }
    }
    with_opposites(claims)
}

fn about_texts() -> Vec<Tried> {
    let tried =
        |claim, truth: &dyn Fn(&str) -> bool| Tried { claim, truths: TEXTS.map(truth).into() };
    let mut claims = vec![tried(Claim::of(&subject()), &|x| !x.is_empty())];
    for text in &TEXTS[..6] {
        let relate = |relation| Claim::relate(relation, subject(), Term::string(*text));
        let measure = |relation| {
            Claim::relate(relation, fold::length(subject()), Term::number(text.len() as f64))
        };
        claims.extend([
            tried(relate(R::Equal), &|x| x == *text),
            tried(relate(R::Contains), &|x| x.contains(text)),
            tried(relate(R::StartsWith), &|x| x.starts_with(text)),
            tried(relate(R::EndsWith), &|x| x.ends_with(text)),
            tried(measure(R::Equal), &|x| x.len() == text.len()),
            tried(measure(R::Greater), &|x| x.len() > text.len()),
        ]);
    }
    with_opposites(claims)
}

#[test]
fn no_small_value_contradicts_an_implication() {
    for claims in [about_numbers(), about_texts()] {
        let pairs =
            claims.iter().flat_map(|first| claims.iter().map(move |second| (first, second)));
        let implied: Vec<_> = pairs.filter(|(a, b)| implies(&a.claim, &b.claim)).collect();
        let wrong = implied.iter().filter(|(first, second)| !first.entails(second));
        let wrong: Vec<_> = wrong.map(|(a, b)| format!("{} => {}", a.claim, b.claim)).collect();
        assert_eq!(wrong, [""; 0]);
        assert!(implied.len() > 4 * claims.len(), "only {} implications", implied.len());
    }
}

/// Two claims about one kind of value, each of up to four parts.
fn compounds() -> impl Strategy<Value = (Tried, Tried)> {
    prop::sample::select(vec![about_numbers(), about_texts()]).prop_flat_map(|claims| {
        let compound = || {
            prop::sample::select(claims.clone()).prop_recursive(2, 4, 2, |part| {
                (part.clone(), part, any::<bool>()).prop_map(|(a, b, both)| {
                    if both { a.and(b) } else { a.not().and(b.not()).not() }
                })
            })
        };
        (compound(), compound())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_claim_that_is_kept_lets_no_new_value_pass((old, new) in compounds()) {
        let is_kept = compare(&old.claim, &new.claim) == Some(Strength::Kept);
        prop_assert!(!is_kept || new.entails(&old));
    }
}
