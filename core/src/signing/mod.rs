//! Who signed what: signer lists, SSH signatures and attestations.
