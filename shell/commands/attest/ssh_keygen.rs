//! Signs through `ssh-keygen`, as git does, so that passphrases, agents and hardware keys work.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::completion::signing::sshsig::ACCEPTANCE_NAMESPACE;

use crate::files;

/// Gives the armoured signature of an acceptance's `message`. `key` is what git's
/// `user.signingKey` may be: a private key's file, or a public key whose other half an agent
/// holds, as a file or as `key::TEXT`.
pub fn sign(key: &Path, message: &[u8]) -> Result<String> {
    let folder = tempfile::tempdir().map_err(files::failed("create", &std::env::temp_dir()))?;
    let stage = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).map_err(files::failed("write", &path)).map(|()| path)
    };
    let mut command = Command::new("ssh-keygen");
    command.args(["-q", "-Y", "sign", "-n", ACCEPTANCE_NAMESPACE, "-f"]);
    match key.to_str().and_then(literal_key) {
        Some(public) => command.arg(stage("key.pub", public.as_bytes())?).arg("-U"),
        None => command.arg(key),
    };
    // The message goes in a file, which leaves the terminal free for a passphrase or a PIN.
    let message = stage("acceptance", message)?;
    let status = command.arg(&message).stdout(Stdio::null()).status().map_err(|cause| {
        Error::new(ErrorCode::Io, format!("cannot start ssh-keygen: {cause}"))
            .help("install OpenSSH 8.2 or later")
    })?;
    if !status.success() {
        let cause = format!("ssh-keygen could not sign with {}", key.display());
        return Err(Error::new(ErrorCode::SignatureInvalid, cause)
            .help("give a private key, or a public key whose other half is in ssh-agent"));
    }
    let signature = message.with_extension("sig");
    fs::read_to_string(&signature).map_err(files::failed("read", &signature))
}

fn literal_key(key: &str) -> Option<&str> {
    key.strip_prefix("key::").or((key.starts_with("ssh-") && key.contains(" AAAA")).then_some(key))
}
