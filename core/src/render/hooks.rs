//! A refused write for the agent; what `ah install` did and what `ah doctor` found for people.

use core::fmt::Write as _;

use super::findings::place;
use super::{BAD, GOOD, STRONG, WARY};
use crate::base::text::plain_line;
use crate::base::wording::counted;
use crate::hooks::can_write::Objection;
use crate::hooks::decision::HONEST_WAY_OUT;
use crate::hooks::doctor::Diagnosis;
use crate::hooks::install::Installation;
use crate::hosts::health::{Health, HealthNote};
use crate::prelude::*;
use crate::rules::explanation;

/// How many objections a refusal spells out.
const SHOWN: usize = 5;

/// `None` without objections.
pub fn write_refusal(objections: &[Objection]) -> Option<String> {
    let line = |objection: &Objection| match objection {
        Objection::Path { path, cause } => format!("  - {path}: {cause}\n"),
        Objection::Text(finding) => {
            let (code, message) = (finding.code, plain_line(&finding.message));
            format!("  - {}: {message} ({code}). {}\n", place(finding), explanation(code).fix)
        }
    };
    let mut text: String = objections.iter().take(SHOWN).map(line).collect();
    if let more @ 1.. = objections.len().saturating_sub(SHOWN) {
        let _ = writeln!(text, "  and {more} more");
    }
    (!objections.is_empty())
        .then(|| format!("ah: this write is refused.\n{text}{HONEST_WAY_OUT}\n"))
}

pub fn installation(installation: &Installation) -> String {
    let Installation { host, mode, events, written, removed, backup, notes, .. } = installation;
    let events = events.join(", ");
    let mut text = match (mode, written.is_empty() && removed.is_empty()) {
        (Some(_), false) => format!("Installed the {host} hooks: {events}.\n"),
        (Some(_), true) => format!("The {host} hooks are already installed: {events}.\n"),
        (None, false) => format!("Removed the {host} hooks.\n"),
        (None, true) => format!("No {host} hooks of ah are installed here.\n"),
    };
    text.extend(written.iter().map(|path| format!("  wrote    {path}\n")));
    text.extend(removed.iter().map(|path| format!("  removed  {path}\n")));
    text.extend(backup.iter().map(|path| format!("  backup   {path}\n")));
    text.extend(notes.iter().map(|note| format!("\n{note}\n")));
    if mode.is_some() && !written.is_empty() {
        text += "\nNext: commit what was written, then run `ah doctor`.\n";
    }
    text
}

pub fn diagnosis(Diagnosis { notes, .. }: &Diagnosis) -> String {
    let mut text = String::new();
    for group in notes.chunk_by(|left, right| left.host == right.host) {
        let host = group.first().and_then(|note| note.host);
        let _ =
            writeln!(text, "{STRONG}{}{STRONG:#}", host.map_or("Project", |it| it.profile().title));
        text.extend(group.iter().map(health_note));
    }
    text + &match notes.iter().filter(|note| note.health == Health::Failure).count() {
        0 => format!("{GOOD}alive{GOOD:#}: the hooks will run\n"),
        count => format!("{BAD}not alive{BAD:#}: {}\n", counted(count, "failure")),
    }
}

fn health_note(HealthNote { health, message, next_step, .. }: &HealthNote) -> String {
    let (style, label) = match health {
        Health::Ok => (GOOD, "ok"),
        Health::Warning => (WARY, "warning"),
        Health::Failure => (BAD, "failure"),
    };
    let mut text = format!("  {style}{label:<8}{style:#} {}\n", plain_line(message));
    if let Some(step) = next_step {
        let _ = writeln!(text, "           {STRONG}next{STRONG:#}: {}", plain_line(step));
    }
    text
}
