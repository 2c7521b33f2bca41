//! One file a command. Each gathers, asks the core, acts and prints.

pub mod accept;
mod accepting;
pub mod attest;
pub mod checks;
pub mod ci;
pub mod completions;
mod consent;
pub mod doctor;
pub mod explain;
pub mod hook;
pub mod init;
pub mod inspect;
pub mod install;
mod judging;
pub mod prove;
pub mod review;
pub mod start;
pub mod status;
pub mod uninstall;
pub mod verify;
