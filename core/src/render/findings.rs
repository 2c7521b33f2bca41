//! Findings, printed like a compiler's diagnostics.

use core::fmt::{self, Display};

use anstyle::AnsiColor;

use super::{BAD, FRAME, GOOD, STRONG, WARY};
use crate::base::text::{plain, plain_line};
use crate::base::wording::counted;
use crate::document::Level;
use crate::gate::findings::Finding;
use crate::prelude::*;

const LINE_CHARACTERS: usize = 200;

/// Each finding, with a blank line after it.
pub fn diagnostics<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    findings
        .into_iter()
        .map(|finding| fmt::from_fn(|out| diagnostic(out, finding)).to_string())
        .collect()
}

fn diagnostic(out: &mut fmt::Formatter, finding: &Finding) -> fmt::Result {
    let (style, label) = match finding.level {
        _ if finding.accepted => (GOOD, "accepted"),
        Level::Block => (BAD, "block"),
        Level::Review => (WARY, "review"),
        Level::Note | Level::Off => (FRAME, "note"),
    };
    writeln!(
        out,
        "{style}{label}[{}]{style:#}{STRONG}: {}{STRONG:#}",
        finding.code,
        plain_line(&finding.message)
    )?;
    writeln!(out, "  {FRAME}-->{FRAME:#} {}", place(finding))?;
    for (sign, colour, text) in
        [('-', AnsiColor::Red, &finding.before), ('+', AnsiColor::Green, &finding.after)]
    {
        let (style, text) = (colour.on_default(), text.as_deref().map(plain).unwrap_or_default());
        for line in text.lines() {
            let cut = if line.chars().nth(LINE_CHARACTERS).is_some() { "…" } else { "" };
            writeln!(
                out,
                "   {FRAME}|{FRAME:#} {style}{sign} {line:.LINE_CHARACTERS$}{cut}{style:#}"
            )?;
        }
    }
    let mut footer = |label: &str, text: &dyn Display| {
        writeln!(out, "   {FRAME}={FRAME:#} {STRONG}{label}{STRONG:#}: {text}")
    };
    if let Some(grounds) = &finding.acceptance {
        let signer = grounds
            .signer
            .as_ref()
            .map(|signer| format!(" (signed by {signer})"))
            .unwrap_or_default();
        footer("reason", &plain_line(&format!("{}{signer}", grounds.reason)))?;
    }
    if let Some(remark) = &finding.remark {
        footer("note", &plain_line(remark))?;
    }
    if finding.is_open() {
        footer("help", &crate::rules::explanation(finding.code).fix)?;
        if finding.can_be_accepted() {
            footer("id", &finding.id)?;
        }
    }
    writeln!(out)
}

/// The path, the line and the test.
pub fn place(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let test =
        finding.test.as_deref().map(|test| format!(" in {}", plain_line(test))).unwrap_or_default();
    format!("{}{line}{test}", finding.path)
}

/// "1 finding blocks, 2 are accepted", or `None` without findings.
pub fn tally(findings: &[Finding]) -> Option<String> {
    let count = |accepted, level| {
        findings.iter().filter(|f| f.accepted == accepted && (accepted || f.level == level)).count()
    };
    let parts = [
        (count(false, Level::Block), "blocking"),
        (count(false, Level::Review), "to review"),
        (count(true, Level::Block), "accepted"),
        (count(false, Level::Note), "noted"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, state)| format!("{count} {state}"))
        .collect();
    (!parts.is_empty())
        .then(|| format!("{} ({})", counted(findings.len(), "finding"), parts.join(", ")))
}
