//! Prints the result of `inspect`, `verify` and `ci` in the chosen format, and progress on the way.

use ah_core::document::policy::Check;
use ah_core::error::{Error, ErrorCode, Result};
use ah_core::execution::outcome::Finished;
use ah_core::gate::inspection::Inspection;
use ah_core::gate::receipt::Receipt;
use ah_core::render;

use crate::gate::{Gate, Observation};
use crate::terminal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// The same as --json
    Json,
}

pub struct Output {
    format: Format,
}

impl Output {
    pub fn new(format: Option<Format>, json: bool) -> Result<Self> {
        let format = format.unwrap_or(if json { Format::Json } else { Format::Text });
        if json && format != Format::Json {
            return Err(Error::new(
                ErrorCode::Usage,
                "--json and --format ask for different formats",
            )
            .help("give one of them"));
        }
        Ok(Self { format })
    }

    pub fn check_started(&self, check: &Check) {
        terminal::err(render::gate::check_started(check));
    }

    /// `text` comes from the candidate, and is already free of terminal codes.
    pub fn check_output(&self, text: &str) {
        terminal::err(text);
    }

    pub fn check_finished(&self, check: &Check, finished: &Finished) {
        terminal::err(render::gate::check_finished(check, finished));
    }

    pub fn inspection(
        &self,
        inspection: &Inspection,
        _gate: &Gate,
        _seen: &Observation,
    ) -> Result<()> {
        match self.format {
            Format::Text => terminal::out(render::gate::inspection(inspection)),
            Format::Json => terminal::json(inspection),
        }
        Ok(())
    }

    pub fn receipt(&self, receipt: &Receipt, _gate: &Gate) -> Result<()> {
        match self.format {
            Format::Text => terminal::out(render::gate::receipt(receipt)),
            Format::Json => terminal::json(receipt),
        }
        Ok(())
    }
}
