//! The coverage comments of LCOV and grcov, and those that tools for several languages share.

use crate::engine::runner::{Coverage, Runner};

pub(super) static RUNNER: Runner = Runner {
    coverage: Some(Coverage {
        directives: &["lcov_excl_", "grcov_excl_", "coverage:ignore", "coverage-ignore"],
        closers: &["excl_stop"],
        clues: &["_EXCL_", "overage"],
        far_reaching: &["_start", "-start", "-file"],
        ..Coverage::NONE
    }),
    ..Runner::named("LCOV")
};
