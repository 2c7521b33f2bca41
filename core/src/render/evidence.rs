//! Progress and results of the runs that back up a check.

use super::STRONG;
use crate::base::text::plain_line;
use crate::document::policy::Check;
use crate::gate::receipt::Receipt;
use crate::prelude::*;

pub fn scratch_run_started(check: &Check, purpose: &str) -> String {
    format!("{STRONG}scratch{STRONG:#} {}: {}\n", check.id, plain_line(purpose))
}

/// The lines that go below a check's result.
pub(super) fn of_check(receipt: &Receipt, id: &str) -> String {
    let shown = receipt.evidence.iter().filter(|evidence| evidence.check == id);
    shown.map(|evidence| evidence.lines(receipt.checks_passed)).collect()
}
