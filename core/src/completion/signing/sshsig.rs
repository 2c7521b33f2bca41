//! Signatures as `ssh-keygen -Y sign` makes them.

use ssh_key::{Algorithm, PublicKey, SshSig};

use super::Signer;
use crate::completion::rejection::{Rejection, RejectionCode as Code};
use crate::document::signers::Signers;
use crate::prelude::*;

/// The namespace of acceptances, which keeps a signed commit from passing as one.
pub const ACCEPTANCE_NAMESPACE: &str = "ah-accept";

/// Says who among `signers` made the armoured `signature` of an acceptance's `message`.
pub(crate) fn verify(
    signers: &Signers,
    message: &[u8],
    signature: &str,
    now_ms: u64,
) -> Result<Signer, Rejection> {
    let signature = SshSig::from_pem(signature.trim()).map_err(|cause| {
        Rejection::new(Code::SignatureInvalid, format!("the SSH signature is damaged: {cause}"))
    })?;
    let key = signature.public_key();
    let algorithm = key.algorithm();
    if !matches!(
        algorithm,
        Algorithm::Ed25519
            | Algorithm::SkEd25519
            | Algorithm::Ecdsa { .. }
            | Algorithm::SkEcdsaSha2NistP256
    ) || key.is_certificate()
    {
        let name = if key.is_certificate() {
            algorithm.to_certificate_type()
        } else {
            algorithm.to_string()
        };
        let message = format!("a key of type `{name}` signed; sign with an Ed25519 or ECDSA key");
        return Err(Rejection::new(Code::KeyTypeUnsupported, message));
    }
    if signature.namespace() != ACCEPTANCE_NAMESPACE {
        let namespace = signature.namespace();
        let message = format!("it was signed for {namespace:?}, not for `{ACCEPTANCE_NAMESPACE}`");
        return Err(Rejection::new(Code::NamespaceMismatch, message));
    }
    if PublicKey::from(key.clone()).verify(ACCEPTANCE_NAMESPACE, message, &signature).is_err() {
        return Err(Rejection::new(Code::SignatureInvalid, "it was changed after it was signed"));
    }
    signers.authorize(key, ACCEPTANCE_NAMESPACE, None, now_ms)
}
