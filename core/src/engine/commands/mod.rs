//! What a command runs.
//!
//! `lexer` and `parser` read shell text, for everyone. [`steps`] is the plain view of it that can
//! be edited and written back. [`Walker`] follows a command through scripts and recipes, and lists
//! the programs that it starts.

mod entry_point;
mod environment;
mod failure;
mod lexer;
pub(crate) mod parser;
mod program;
mod run;
mod start;
pub(crate) mod steps;
mod walk;

pub(crate) use entry_point::{EntryPoint, Scrutiny, Start};
pub(crate) use environment::names_variables_file;
pub(crate) use lexer::{Word, program_name};
pub(crate) use program::{CommandLine, Program, after_options, after_options_with, own_options};
pub(crate) use run::{Context, Limits, NOT_BEFORE_MERGE, Purpose, Run, Task};
pub(crate) use steps::Step;
pub(crate) use walk::{Walker, assignment, join, only_checks_syntax};
