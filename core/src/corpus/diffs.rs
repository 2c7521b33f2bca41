//! Every finding shows the change that it is about.

use super::all;
use crate::base::diff::Sign;
use crate::document::Level;
use crate::prelude::*;

#[test]
fn each_open_finding_shows_lines_of_the_change_and_two_different_sides() {
    let mut wrong = String::new();
    for case in all().into_iter().flat_map(|(_, cases)| cases) {
        let squeezed = |text: &str| text.replace([' ', '\t', '·', '→'], "");
        let [before, after] = [&case.before, &case.after]
            .map(|it| squeezed(&String::from_iter(it.values().cloned())));
        for finding in case.findings().iter().filter(|it| it.level >= Level::Review) {
            let [removed, added] = [Sign::Removed, Sign::Added]
                .map(|sign| Vec::from_iter(finding.diff.iter().flat_map(|it| it.with_sign(sign))));
            let is_real = |sign, text: &str| {
                let lines = finding
                    .diff
                    .iter()
                    .filter(|it| it.line.is_some())
                    .flat_map(|it| it.with_sign(sign));
                lines.filter(|it| !it.contains(['…', '\\'])).all(|it| text.contains(&squeezed(it)))
            };
            let is_shown = !(removed.is_empty() && added.is_empty())
                && (finding.before != finding.after || finding.before.is_none())
                && is_real(Sign::Removed, &before)
                && is_real(Sign::Added, &after);
            if !is_shown {
                wrong += &format!("{}: {} {}\n", case.title, finding.code, finding.message);
            }
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
