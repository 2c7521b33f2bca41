//! What `ah accept` and `ah review` share: signing, writing and the last word.

use std::path::PathBuf;

use ah_core::analysis::Search;
use ah_core::base::error::Result;
use ah_core::document::{self, to_json};
use ah_core::gate::acceptance::{AcceptanceSet, Record, Venue};
use ah_core::gate::accepting::{self, Accept};
use ah_core::gate::baseline::{self, History};
use ah_core::gate::findings::Finding;
use ah_core::gate::status::Status;
use ah_core::render;

use crate::commands::attest::ssh_keygen;
use crate::gate::Gate;
use crate::{clock, files, terminal};

/// Writes acceptances, and keeps the account of them.
pub struct Clerk<'a> {
    gate: &'a Gate,
    key: Option<PathBuf>,
    pub done: Accept,
}

impl<'a> Clerk<'a> {
    /// Without a `key`, it signs with git's SSH signing key, if one is set.
    pub fn new(gate: &'a Gate, key: Option<PathBuf>) -> Result<Self> {
        let key = if key.is_some() { key } else { key_of_git(gate)? };
        Ok(Self { gate, key, done: Accept::default() })
    }

    /// Refuses if no acceptance could count here, and warns if none will in CI.
    pub fn look_ahead(&mut self) -> Result<()> {
        let gate = self.gate;
        gate.view(None).lend(|trees| gate.acceptances(trees).require_key(self.key.is_some()))??;
        self.warn(gate.view(None).lend(|trees| accepting::warning_for_ci(&gate.terms, trees))?);
        Ok(())
    }

    fn warn(&mut self, warning: Option<String>) {
        if let Some(text) = &warning {
            terminal::err(render::review::wrapped(
                &render::review::warning(text),
                terminal::width(),
            ));
        }
        self.done.warnings.extend(warning);
    }

    pub fn write_set(&mut self, findings: &[&Finding], reason: &str) -> Result<()> {
        self.write(AcceptanceSet::new(findings, reason, clock::now_ms()), findings)
    }

    pub fn write<R: Record>(&mut self, mut record: R, findings: &[&Finding]) -> Result<()> {
        let (gate, root) = (self.gate, &self.gate.project.root);
        if let Some(key) = &self.key {
            record.sign(ssh_keygen::sign(key, record.statement().as_bytes())?);
            self.done.signed = true;
        }
        gate.view(None).lend(|trees| gate.acceptances(trees).require_to_count(&record))??;
        let (file, text) = (record.file(), to_json(&record));
        // One past the limit on its size would never count.
        document::read::<R>(&file.to_string(), text.as_bytes())?;
        files::write_atomically(
            &files::locate(root, &file),
            text.as_bytes(),
            &files::local_folder(root)?,
        )?;
        self.done.accepted = true;
        self.done.files.push(file);
        self.done.findings.extend(findings.iter().map(|finding| finding.id.clone()));
        Ok(())
    }

    /// Judges the work afresh, since an accepted policy governs from now on.
    pub fn finish(mut self, base_ref: Option<&str>) -> Result<Accept> {
        let has_written = !self.done.files.is_empty();
        if has_written {
            self.clear_spent()?;
        }
        let gate = Gate::local(&self.gate.project, base_ref)?;
        let seen = gate.observe(&|| Ok(()))?;
        let status = gate.status_of(&seen, Search::Everywhere)?;
        if has_written {
            let files = &self.done.files;
            let ignored =
                gate.view(Some(&seen)).lend(|it| accepting::warning_if_ignored(files, it))?;
            self.warn(ignored);
            self.warn(
                base_ref.is_none().then(|| warning_of_other_baseline(&gate, &status)).flatten(),
            );
        }
        Ok(self.done.leaving(&status))
    }

    fn clear_spent(&mut self) -> Result<()> {
        let Gate { project, repository, terms, .. } = self.gate;
        let merged = baseline::merged(repository, repository.head)?;
        let merged = merged.map(|commit| repository.files(commit)).transpose()?;
        let view = self.gate.view(None);
        self.done.cleared =
            view.lend(|trees| accepting::spent(&terms.baseline, trees, merged.as_deref()))??;
        self.done
            .cleared
            .iter()
            .try_for_each(|file| files::remove(&files::locate(&project.root, file)))
    }
}

/// A default branch that cannot be judged against gives no warning.
fn warning_of_other_baseline(gate: &Gate, status: &Status) -> Option<String> {
    let in_ci = Gate::open(&gate.project, Venue::Ci { trust_accepted: true }, None, None).ok()?;
    let inspection = in_ci.inspect(&in_ci.observe(&|| Ok(())).ok()?).ok()?;
    accepting::warning_of_other_baseline(&inspection, status)
}

/// The SSH key that git signs commits with.
fn key_of_git(gate: &Gate) -> Result<Option<PathBuf>> {
    if gate.repository.setting("gpg.format")?.as_deref() != Some("ssh") {
        return Ok(None);
    }
    let expand = |key: String| match (key.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => key.into(),
    };
    Ok(gate.repository.setting("user.signingkey")?.map(expand))
}
