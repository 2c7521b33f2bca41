//! The decorators of pytest, unittest and parameterized.

use crate::ecosystems::shared::skip_unless;
use crate::engine::chain::root;
use crate::engine::claim::Claim;
use crate::engine::fold;
use crate::engine::language::Mark;
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, words};
use crate::engine::term::{Term, option, positional};
use crate::prelude::*;

pub(super) fn read(mark: &Term) -> Option<Vec<Mark>> {
    match root(mark).last_name() {
        "async" | "staticmethod" | "classmethod" => Some(Vec::new()),
        _ => known(mark.last_name(), mark.arguments()).map(|mark| vec![mark]),
    }
}

fn known(name: &str, arguments: &[Term]) -> Option<Mark> {
    let given = positional(arguments);
    let argument = |at: usize, name| option(arguments, name).or(given.get(at).cloned());
    // pytest evaluates a condition that is given as a string.
    let when =
        argument(0, "condition").map_or(Claim::constant(true), |condition| match condition.kind {
            Kind::Text => Claim::of(&Term::name(&condition.text)),
            _ => Claim::of(&condition),
        });
    Some(match name {
        "skip" => skip_unless(Claim::constant(false)),
        "skipif" | "skipIf" => skip_unless(when.not()),
        "skipUnless" => skip_unless(when),
        "xfail" | "expectedFailure" => Mark::Guard(Cause::ExpectedFailure, when.not()),
        "timeout" => Mark::Timeout(argument(0, "timeout")?.as_number()? * 1000.0),
        "parametrize" => {
            let names = argument(0, "argnames")?;
            let names = match names.items() {
                Some(items) => items.iter().map(|name| name.text.clone()).collect(),
                None => words(names.as_text()?).map(String::from).collect(),
            };
            Mark::Table { names, rows: argument(1, "argvalues")? }
        }
        "expand" => Mark::Table { names: Vec::new(), rows: given.first()?.clone() },
        "fixture" => {
            let is_automatic =
                option(arguments, "autouse").is_some_and(|it| fold::truth(&it) != Some(false));
            let name = option(arguments, "name").map(|name| name.text.clone());
            Mark::Fixture { name, is_automatic, values: option(arguments, "params") }
        }
        "usefixtures" => Mark::Uses(given),
        _ => return None,
    })
}
