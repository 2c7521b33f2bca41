//! One file a command. Each gathers, asks the core, acts and prints.

pub mod attest;
pub mod checks;
pub mod doctor;
pub mod hook;
pub mod init;
pub mod install;
pub mod uninstall;
