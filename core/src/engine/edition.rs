//! Keeps the acceptances that an earlier release wrote valid.
//!
//! An acceptance binds a finding's fingerprint, which hashes the finding's code and the normal form
//! of its tests. A correction to either would void it. So such a correction goes behind a new
//! edition, and the gate can still work out what the earlier release reported for the same bytes.

/// One way to read a change. Each keeps the corrections of those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    First,
    /// A name that starts with `x` is no longer a skip for that alone. A test class that others
    /// extend counts for their tests too, and calls through `super` are followed.
    Second,
    /// A file outside the test folders is test-side if the baseline's tests use it so.
    Third,
}

impl Edition {
    pub const LATEST: Self = Self::Third;
    pub const EARLIER: &[Self] = &[Self::First, Self::Second];
}
