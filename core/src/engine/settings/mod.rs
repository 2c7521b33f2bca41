//! Runners' settings, as data.
//!
//! Each runner describes its files and options in a [`Dialect`]. Influence them gives [`Settings`],
//! in which every value has a [`Meaning`] that is the same for all runners.

mod data;
mod dialect;
pub(crate) mod options;
pub(crate) mod patterns;
mod project;
mod setting;
mod source;
mod vocabulary;

pub(crate) use data::{Value, ini, xml};
pub(crate) use dialect::{Collects, Dialect, Gate, Options, Precedence, SettingFiles, SingleDash};
pub(crate) use patterns::{Patterns, Syntax, Translator};
pub(crate) use project::{Age, Listed, Project, Tree};
pub(crate) use setting::{
    Meaning, Setting, Settings, as_percentage, is_dynamic, is_off, listed, number,
};
pub(crate) use source::{File, Section, Source, Unreadable};
pub(crate) use vocabulary::{ARGUMENTS, Table, look_up};
