use super::checks::Readable;
use crate::base::text::plain;
use crate::completion::samples::Case;
use crate::execution::samples::{Scripted, edited_review, review};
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
