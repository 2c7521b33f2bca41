//! Whether a list of signers lets a key sign.

use ssh_key::HashAlg;
use ssh_key::public::KeyData;

use crate::completion::rejection::{Rejection, RejectionCode as Code};
use crate::document::signers::{Line, Options, Signers};
use crate::prelude::*;

/// A trusted key that was found to have signed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Signer {
    /// As the list has them: names or patterns, between commas.
    pub(crate) principals: String,
    /// The key's fingerprint, as `ssh-keygen -l` prints it.
    pub(crate) key: String,
}

impl Signers {
    pub(super) fn keys(&self) -> impl Iterator<Item = &KeyData> {
        self.0.iter().map(|line| &line.key)
    }

    /// Finds a line that lets `key` sign in `namespace` now, as `principal` if one is given. The
    /// time is the verifier's, since a signer could claim any time.
    pub(super) fn authorize(
        &self,
        key: &KeyData,
        namespace: &str,
        principal: Option<&str>,
        now_ms: u64,
    ) -> Result<Signer, Rejection> {
        let key_name = fingerprint(key);
        let mut refusal = (Code::KeyUntrusted, "is not among the trusted signers".into());
        let own = |line: &&Line| line.key == *key && !line.options.certificate_authority;
        for line in self.0.iter().filter(own) {
            match line.objection(namespace, principal, (now_ms / 1000).cast_signed()) {
                None => return Ok(Signer { principals: line.principals.clone(), key: key_name }),
                Some((code, cause)) => {
                    refusal = (code, format!("of `{}` {cause}", line.principals))
                }
            }
        }
        Err(Rejection::new(refusal.0, format!("the key {key_name} {}", refusal.1)))
    }
}

pub(super) fn fingerprint(key: &KeyData) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

impl Line {
    fn objection(
        &self,
        namespace: &str,
        claimed: Option<&str>,
        now: i64,
    ) -> Option<(Code, String)> {
        let Options { namespaces, valid_after, valid_before, .. } = &self.options;
        if let Some(list) = namespaces.as_ref().filter(|list| !matches_list(list, namespace)) {
            let cause = format!("may sign in the namespaces `{list}`, and this is `{namespace}`");
            Some((Code::NamespaceMismatch, cause))
        } else if let Some(start) = valid_after.as_ref().filter(|start| now < start.seconds) {
            Some((Code::KeyNotYetValid, format!("is not valid until {}", start.written)))
        } else if let Some(end) = valid_before.as_ref().filter(|end| now > end.seconds) {
            Some((Code::KeyExpired, format!("expired at {}", end.written)))
        } else {
            let other = claimed.filter(|name| !matches_list(&self.principals, name))?;
            Some((Code::PrincipalMismatch, format!("is no principal for the producer `{other}`")))
        }
    }
}

/// OpenSSH's pattern lists: some pattern matches, and none that starts with `!` does.
fn matches_list(list: &str, name: &str) -> bool {
    let mut refusing = list.split(',').filter_map(|pattern| pattern.strip_prefix('!'));
    let mut allowing = list.split(',').filter(|pattern| !pattern.starts_with('!'));
    let matches = |pattern: &str| matches_pattern(pattern.as_bytes(), name.as_bytes());
    allowing.any(matches) && !refusing.any(matches)
}

/// `*` is any run of bytes and `?` is any one.
fn matches_pattern(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut after_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, name) = match (pattern, name, after_star) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], ..) => *after_star.insert((rest, name)),
            ([wanted, rest @ ..], [byte, tail @ ..], _) if wanted == byte || *wanted == b'?' => {
                (rest, tail)
            }
            (.., Some((rest, [_, tail @ ..]))) => *after_star.insert((rest, tail)),
            _ => return false,
        };
    }
}
