//! Fingerprints the programs that checks start.
