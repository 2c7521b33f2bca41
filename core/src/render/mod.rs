//! Results as people and other programs read them.

pub mod checks;
mod diff;
pub mod experiments;
mod failures;
pub mod findings;
pub mod gate;
pub mod github;
pub mod governance;
pub mod hooks;
pub mod outline;
pub mod review;
pub mod rules;
pub mod sarif;
pub mod shards;
#[cfg(test)]
mod tests;

use anstyle::{AnsiColor, Style};

const BAD: Style = AnsiColor::Red.on_default().bold();
const WARY: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const FRAME: Style = AnsiColor::Blue.on_default().bold();
const STRONG: Style = Style::new().bold();
