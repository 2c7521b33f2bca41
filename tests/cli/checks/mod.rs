//! `ah checks`, with real child processes.

pub mod helper;
