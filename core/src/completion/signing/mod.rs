//! Who signed what: OpenSSH signatures on acceptances, and in-toto attestations in DSSE envelopes.

pub(crate) mod attestation;
mod envelope;
mod signers;
pub mod sshsig;

pub use envelope::{Envelope, SigningKey};
use signers::Signer;
pub use signers::Signers;

#[cfg(test)]
mod tests;
