//! Who signed what: OpenSSH signatures on acceptances, and in-toto attestations in DSSE envelopes.

pub(crate) mod attestation;
mod envelope;
pub mod sshsig;
mod trust;

pub use envelope::{Envelope, SigningKey};
use trust::Signer;

#[cfg(test)]
mod tests;
