use super::checks::Readable;
use super::findings::{Detail, Page};
use crate::analysis::Facts;
use crate::base::text::plain;
use crate::completion::samples::Case;
use crate::corpus::memory::MemoryTrees;
use crate::document::Code;
use crate::document::policy::Policy;
use crate::engine::Role;
use crate::execution::samples::{Scripted, edited_review, review};
use crate::gate::findings::Finding;
use crate::gate::items::Item;
use crate::prelude::*;

#[test]
fn a_review_for_a_terminal() {
    insta::assert_snapshot!(plain(&review().readable().to_string()));
}

#[test]
fn a_halted_run_for_a_terminal() {
    let reviews = vec![(0, Ok(review())), (0, Ok(review())), (0, Ok(edited_review()))];
    let run = Scripted { reviews, exit_codes: vec![0, 3], ..Scripted::default() }.run();
    insta::assert_snapshot!(plain(&run.readable().to_string()));
}

#[test]
fn a_rejection_for_a_terminal() {
    let case = Case { before: edited_review(), after: edited_review(), ..Case::new() };
    insta::assert_snapshot!(plain(&case.evaluate().readable().to_string()));
}

#[test]
fn an_edit_to_what_three_tests_share_is_one_item_at_any_width() {
    let tests = (1..=3).map(|n| format!("\ndef test_{n}(want):\n    assert load({n}) == want\n"));
    let old = format!(
        "import pytest\n\nHOSTS = {{'a': 'a.test'}}\n\n@pytest.fixture\ndef want():\n    \
         return {{'cache': '/var/cache/some-application', 'hosts': HOSTS}}\n{}",
        String::from_iter(tests)
    );
    let new = old.replace("'a.test'", "'a.test', 'backup': 'b.test'");
    let (policy, path) = (Policy::with_checks(Vec::new()), "test_app.py");
    let findings = MemoryTrees::new(&[(path, &old)], &[(path, &new)]).judge(&policy, |change| {
        let detections =
            crate::rules::inspect(change, &Facts::of(change), |it| it == Code::ExpectationChanged);
        Vec::from_iter(
            detections.into_iter().filter_map(|it| Finding::new(it, &policy.integrity, Role::Test)),
        )
    });
    let [item] = &Item::all(&findings)[..] else { panic!("one item") };
    let [wide, narrow] =
        [120, 40].map(|width| plain(&Page { width, detail: Detail::Decision }.item(item)));
    assert!(narrow.lines().all(|line| line.chars().count() <= 40), "{narrow}");
    insta::assert_snapshot!(wide + &narrow);
}
