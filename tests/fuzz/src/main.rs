//! Fuzzes the parser that `AH_FUZZ_TARGET` names.

#![no_main]

#[path = "../../cli/parsers/targets.rs"]
mod targets;

use std::sync::LazyLock;

static PARSER: LazyLock<targets::Parser> = LazyLock::new(|| {
    let wanted = std::env::var("AH_FUZZ_TARGET").expect("AH_FUZZ_TARGET");
    targets::TARGETS.iter().find(|(name, _)| *name == wanted).expect("a target's name").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
