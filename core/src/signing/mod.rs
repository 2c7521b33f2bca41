//! Who signed what: OpenSSH signatures on acceptances, and in-toto attestations in DSSE envelopes.

pub mod attestation;
mod envelope;
mod signers;
pub mod sshsig;

pub use envelope::{Envelope, SigningKey};
pub use signers::{Signer, Signers};
