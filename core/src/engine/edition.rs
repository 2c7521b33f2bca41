//! Keeps the acceptances that an earlier release wrote valid.
//!
//! An acceptance binds a finding's fingerprint, which hashes the finding's code and the normal form
//! of its tests. A correction to either would void it. So such a correction goes behind a new
//! edition, and the gate can still work out what the earlier release reported for the same bytes.

/// How one release reads a change. Each keeps the corrections of those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    First,
    /// A file is test-side if the baseline's tests use it so. Tests are read through base classes,
    /// conditional tables and definitions, short circuits and thrown skips. A name that starts with
    /// `x` is no skip for that alone, and what follows a changed input does not block.
    Second,
}

impl Edition {
    pub const LATEST: Self = Self::Second;
    pub const EARLIER: &[Self] = &[Self::First];
}
