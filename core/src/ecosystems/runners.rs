//! Every ecosystem's runners, as the engine is lent them.

use super::common::runners::FALLBACK;
use crate::engine::runner::Registry;

pub(crate) fn registry() -> Registry {
    Registry { toolings: super::tooling().collect(), fallback: &FALLBACK }
}
