//! The one place where the core's procedures meet the world. The core says what is to be done next;
//! a module here does it, and decides nothing.

pub mod checks;
pub mod verification;

use ah_core::base::error::Result;
use ah_core::execution::procedure::{Ask, Step};

/// Performs each effect that the procedure asks for, and gives it the answer.
fn drive<E: Ask, T>(mut step: Step<E, T>, mut perform: impl FnMut(E) -> E::Answer) -> Result<T> {
    loop {
        match step {
            Step::Do(effect, paused) => step = paused.resume(perform(effect)),
            Step::Done(result) => return result,
        }
    }
}
