//! The acceptances that a release wrote for the cases must count in every later version.

use super::{Case, all, detect_in};
use crate::analysis::{Facts, Search};
use crate::document::to_json;
use crate::engine::Edition;
use crate::gate::acceptance::{Acceptance, Acceptances, Venue};
use crate::gate::editions::carry_acceptances;
use crate::gate::findings::{self, Finding};
use crate::prelude::*;

/// Each line has a file of cases, a case's title, and the acceptance of one of its findings.
const RELEASED: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/formats/1/acceptances.jsonl");

/// Each case that the release had findings for, with their acceptances among its new files.
fn accepted_cases() -> Vec<Case> {
    let (files, mut cases) = (all(), BTreeMap::new());
    for line in std::fs::read_to_string(RELEASED).unwrap().lines() {
        let (file, title, acceptance): (String, String, Acceptance) =
            serde_json::from_str(line).unwrap();
        let (_, listed) = files.iter().find(|(path, _)| path.ends_with(&file)).expect(&file);
        let case = listed.iter().find(|case| case.title == title).expect(&title);
        let id = crate::base::digest::hex(&acceptance.fingerprint.as_bytes()[..6]);
        let case = cases.entry((file, title)).or_insert_with(|| case.clone());
        case.after.insert(format!(".agentic/accepted/{id}.json"), to_json(&acceptance));
    }
    cases.into_values().collect()
}

fn open_findings(case: &Case) -> Vec<Finding> {
    case.judge(|change| {
        let acceptances = Acceptances {
            trees: change.trees,
            venue: Venue::Local,
            signers: &[],
            in_advance: &[],
            approved: &[],
            now_ms: 0,
            sets: Default::default(),
        };
        let judge = |edition| {
            let mut found = super::findings(
                change,
                detect_in(change, &Facts::new(change, edition, Search::Everywhere)),
            );
            found.iter_mut().for_each(|finding| acceptances.apply(finding));
            findings::arrange(&mut found);
            found
        };
        let mut found = judge(Edition::LATEST);
        carry_acceptances(&mut found, change.trees, judge);
        found.retain(Finding::is_open);
        found
    })
}

/// If this fails, a finding has a new id. Put what changed it behind a new [`Edition`].
#[test]
fn what_a_release_accepted_stays_accepted() {
    let cases = accepted_cases();
    assert!(cases.len() > 400);
    for case in cases {
        assert_eq!(open_findings(&case), [], "{}", case.title);
    }
}

#[test]
fn an_acceptance_of_an_earlier_edition_still_lapses_when_its_test_changes() {
    let is_wanted = |case: &Case| case.title.starts_with("the test of a library's declarer");
    let mut case = accepted_cases().into_iter().find(is_wanted).unwrap();
    let [finding] = &case.findings()[..] else { panic!("one finding") };
    assert!(!case.after.contains_key(&Acceptance::file_of(finding).to_string()), "its id is new");
    assert_eq!(open_findings(&case), []);

    let text = case.after.get_mut("test/feed.test.js").unwrap();
    *text = text.replace("toBe('b');", "toBe('b');\n  reset();");
    assert_eq!(open_findings(&case).len(), 1);
}
