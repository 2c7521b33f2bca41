use proptest::prelude::*;

use super::sshsig;
use crate::completion::rejection::RejectionCode;
use crate::completion::rejection::RejectionCode::*;
use crate::document::signers::Signers;
use crate::execution::samples::seeded;
use crate::prelude::*;

const MESSAGE: &[u8] = b"message";

/// 2024-02-29 12:00:00 UTC.
const NOW_MS: u64 = 1_709_208_000_000;

/// A public key, and its signature of [`MESSAGE`].
fn stored(name: &str) -> (String, String) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/signatures");
    let read = |end| std::fs::read_to_string(format!("{folder}/{name}.{end}")).unwrap();
    (read("pub").trim().into(), read("sig"))
}

fn verify(list: &str, message: &[u8], signature: &str) -> Result<String, RejectionCode> {
    let signer = sshsig::verify(&Signers::parse(list.lines()).unwrap(), message, signature, NOW_MS);
    signer.map(|signer| signer.principals).map_err(|rejection| rejection.code)
}

#[test]
fn each_supported_key_type_verifies_its_own_message_only() {
    for name in ["ed25519", "ecdsa-256", "ecdsa-384", "ecdsa-521", "sk-ed25519", "sk-ecdsa"] {
        let (key, signature) = stored(name);
        let list = format!("# owners\n\nana@example.org {key} a comment");
        assert_eq!(verify(&list, MESSAGE, &signature).as_deref(), Ok("ana@example.org"), "{name}");
        assert_eq!(verify(&list, b"massage", &signature), Err(SignatureInvalid), "{name}");
        let stranger = format!("ben {}", stored("git-namespace").0);
        assert_eq!(verify(&stranger, MESSAGE, &signature), Err(KeyUntrusted), "{name}");
    }
}

#[test]
fn other_key_types_are_refused_by_name() {
    for (name, named) in [("rsa", "`ssh-rsa`"), ("certificate", "ssh-ed25519-cert-v01@openssh.com")]
    {
        let (key, signature) = stored(name);
        let signers = Signers::parse([format!("ana {key}").as_str()]).unwrap();
        let rejection = sshsig::verify(&signers, MESSAGE, &signature, NOW_MS).unwrap_err();
        assert_eq!(rejection.code, KeyTypeUnsupported);
        assert!(rejection.message.contains(named), "{rejection}");
    }
}

#[test]
fn a_signature_for_git_accepts_nothing() {
    let (key, signature) = stored("git-namespace");
    assert_eq!(verify(&format!("ana {key}"), MESSAGE, &signature), Err(NamespaceMismatch));
}

#[test]
fn options_limit_a_key() {
    let (key, signature) = stored("ed25519");
    for (options, refusal) in [
        (r#"namespaces="git,ah-*""#, None),
        (r#"namespaces="git""#, Some(NamespaceMismatch)),
        (r#"NAMESPACES="*,!ah-a?cept""#, Some(NamespaceMismatch)),
        (r#"valid-after="202402291200",valid-before="20240229120000Z""#, None),
        (r#"valid-after="20240229120001""#, Some(KeyNotYetValid)),
        (r#"valid-before="20240229115959""#, Some(KeyExpired)),
        (r#"valid-before="20240229""#, Some(KeyExpired)),
        (r#"valid-after="20231231",valid-before="20240301""#, None),
        ("cert-authority", Some(KeyUntrusted)),
    ] {
        let line = format!("\"ana b\" {options} {key}");
        assert_eq!(verify(&line, MESSAGE, &signature).err(), refusal, "{options}");
    }
}

#[test]
fn a_later_line_can_allow_what_an_earlier_one_does_not() {
    let (key, signature) = stored("ed25519");
    let list = format!("old valid-before=\"20200101\" {key}\nnew {key}");
    assert_eq!(verify(&list, MESSAGE, &signature).as_deref(), Ok("new"));
}

#[test]
fn a_bad_line_is_refused_with_its_cause() {
    let (key, _) = stored("ed25519");
    for (line, cause) in [
        (format!("{key} ana@laptop"), "no public key"),
        ("ana ssh-ed25519 AAAA".into(), "no public key"),
        (format!("ana valid-until=\"20240101\" {key}"), "no known option"),
        (format!("ana namespaces=git {key}"), "with the quotes"),
        (format!("ana valid-before=\"20230229\" {key}"), "is no time"),
        (format!("ana valid-before=\"2024-01-01\" {key}"), "is no time"),
        (format!("ana namespaces=\"a\",namespaces=\"b\" {key}"), "twice"),
    ] {
        let (index, found) = Signers::parse(["# first", &line]).unwrap_err();
        assert!(index == 1 && found.contains(cause), "{line}: {found}");
    }
}

#[test]
fn a_list_reads_the_same_from_powershell() {
    let (key, signature) = stored("ed25519");
    let text = format!("\u{feff}ana {key}\r\n");
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let signers = Signers::read("signers", &bytes).unwrap();
    assert!(sshsig::verify(&signers, MESSAGE, &signature.replace('\n', "\r\n"), NOW_MS).is_ok());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_damaged_signature_never_verifies_another_message(index: prop::sample::Index, byte in 32..127u8) {
        let (key, signature) = stored("sk-ed25519");
        let mut bytes = signature.into_bytes();
        *index.get_mut(&mut bytes) = byte;
        let damaged = String::from_utf8(bytes).unwrap();
        let list = format!("ana {key}");
        prop_assert!(verify(&list, b"other", &damaged).is_err());
    }
}
