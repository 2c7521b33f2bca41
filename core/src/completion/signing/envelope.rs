//! DSSE envelopes with raw Ed25519 signatures.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use ed25519_dalek::{Signature, Signer as _, VerifyingKey};
use serde::{Deserialize, Serialize};
use ssh_key::PrivateKey;
use ssh_key::public::KeyData;

use super::trust::fingerprint;
use crate::base::error::{Error, ErrorCode};
use crate::base::text;
use crate::completion::rejection::{Rejection, RejectionCode as Code};
use crate::document::signers::Signers;
use crate::document::{Document, MIB};
use crate::prelude::*;

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

/// Each is tried with each trusted key, over the whole payload.
const MAX_SIGNATURES: usize = 16;

/// A DSSE envelope around an in-toto Statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    /// In base64.
    payload: String,
    signatures: Vec<EnvelopeSignature>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct EnvelopeSignature {
    /// The key's OpenSSH fingerprint. It is not signed, and only ever improves a message.
    keyid: Option<String>,
    /// In base64.
    sig: String,
}

impl Document for Envelope {
    const KIND: &'static str = "dsse-envelope";
    const MAX_BYTES: usize = 343 * MIB;

    fn validate(&self) -> Result<(), (String, String)> {
        if self.signatures.len() > MAX_SIGNATURES {
            return Err(("signatures".into(), "the limit is 16; remove some".into()));
        }
        Ok(())
    }
}

/// A producer's private key.
pub struct SigningKey {
    secret: ed25519_dalek::SigningKey,
    id: String,
}

impl SigningKey {
    pub const MAX_BYTES: usize = MIB;

    /// Reads an OpenSSH private key. `file` is what messages call it.
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |cause: &str| {
            Error::new(ErrorCode::SignatureInvalid, format!("{file}: {cause}"))
                .help("make a key for attestations with `ssh-keygen -t ed25519 -N '' -f FILE`")
        };
        let text = text::decode(bytes).map_err(|cause| refuse(&cause))?;
        let key = PrivateKey::from_openssh(text.trim())
            .map_err(|_| refuse("this is not an OpenSSH private key"))?;
        if key.is_encrypted() {
            return Err(refuse("the key has a passphrase, which `attest sign` cannot ask for"));
        }
        let pair = key.key_data().ed25519().ok_or_else(|| {
            refuse(&format!("the key's type is `{}`, not `ssh-ed25519`", key.algorithm()))
        })?;
        let secret = ed25519_dalek::SigningKey::from_bytes(pair.private.as_ref());
        Ok(Self { secret, id: fingerprint(key.public_key().key_data()) })
    }
}

impl Envelope {
    pub(super) fn seal(statement: &[u8], key: &SigningKey) -> Self {
        let signature = key.secret.sign(&signed_bytes(statement));
        let sig = STANDARD.encode(signature.to_bytes());
        Self {
            payload_type: PAYLOAD_TYPE.into(),
            payload: STANDARD.encode(statement),
            signatures: vec![EnvelopeSignature { keyid: Some(key.id.clone()), sig }],
        }
    }

    /// The statement's bytes, which nothing vouches for yet.
    pub(super) fn payload(&self) -> Result<Vec<u8>, Rejection> {
        if self.payload_type != PAYLOAD_TYPE {
            let message =
                format!("its payload type is {:?}, not {PAYLOAD_TYPE}", self.payload_type);
            return Err(Rejection::new(Code::PayloadTypeUnsupported, message));
        }
        let damaged = || Rejection::new(Code::SignatureInvalid, "its payload is not base64");
        decode(&self.payload).ok_or_else(damaged)
    }

    /// The listed keys that signed `payload`; at least one.
    pub(super) fn signed_by<'a>(
        &self,
        payload: &[u8],
        signers: &'a Signers,
    ) -> Result<Vec<&'a KeyData>, Rejection> {
        let message = signed_bytes(payload);
        let signatures = self.signatures.iter().filter_map(|signature| decode(&signature.sig));
        let signatures: Vec<_> = signatures.flat_map(|it| Signature::from_slice(&it)).collect();
        let has_signed = |key: &&KeyData| {
            let key = key.ed25519().and_then(|key| VerifyingKey::from_bytes(key.as_ref()).ok());
            key.is_some_and(|key| {
                signatures.iter().any(|it| key.verify_strict(&message, it).is_ok())
            })
        };
        let keys: Vec<_> = signers.keys().filter(has_signed).collect();
        if keys.is_empty() { Err(self.explain_failure(signers)) } else { Ok(keys) }
    }

    fn explain_failure(&self, signers: &Signers) -> Rejection {
        let mut hints = self.signatures.iter().filter_map(|signature| signature.keyid.as_deref());
        if self.signatures.is_empty() {
            Rejection::new(Code::SignatureInvalid, "it has no signature")
        } else if hints.clone().any(|hint| signers.keys().any(|key| fingerprint(key) == hint)) {
            Rejection::new(Code::SignatureInvalid, "its signature fails: it changed after signing")
        } else {
            let hint = hints.next().map(|hint| format!(", and it names the key {hint:?}"));
            let hint = hint.unwrap_or_default();
            Rejection::new(Code::KeyUntrusted, format!("no trusted key made its signature{hint}"))
        }
    }
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let header = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [header.as_bytes(), payload].concat()
}

/// DSSE allows both alphabets.
fn decode(text: &str) -> Option<Vec<u8>> {
    let text = text.trim_end_matches('=');
    let url_safe = || STANDARD_NO_PAD.decode(text.replace('-', "+").replace('_', "/")).ok();
    STANDARD_NO_PAD.decode(text).ok().or_else(url_safe)
}
