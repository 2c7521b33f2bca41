//! Lists and hashes a project's files, without starting a program.

use std::path::Path;

use ah_core::document::policy::Policy;
use ah_core::error::{Error, ErrorCode, Result};
use ah_core::inputs::Entry;

/// Reads every byte of the policy's inputs. `proceed` is asked around each read, and its error ends
/// the work. The entries come in byte order of their paths.
pub fn read_inputs(
    _root: &Path,
    _policy: &Policy,
    proceed: &(dyn Fn() -> Result<()> + Sync),
) -> Result<Vec<Entry>> {
    proceed()?;
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
