//! Gathers evidence from runs: reports, the census, replay and the canary.

mod report_files;
mod workbench;

use std::path::Path;

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::document::policy::{Check, REPORT_PLACEHOLDER};
use ah_core::execution::outcome::{Finished, Stream};
use ah_core::experiments::RunResult;
use ah_core::gate::tail::Tail;
use ah_core::reports::{MAX_REPORT_BYTES, TestReport};

pub use workbench::Workbench;

use crate::files;
use crate::process::Sink;
use crate::scratch::Area;
use report_files::ReportFiles;

/// Starts a check in the project, or in a copy of it, at the given root.
pub type Start<'a> = &'a dyn Fn(&Check, &Path, Sink) -> Finished;

/// Runs a check at `root`, and reads the report that it leaves.
pub fn observe(check: &Check, root: &Path, start: Start) -> Result<RunResult> {
    let area = check.has_report_placeholder().then(Area::temporary).transpose();
    let area =
        area.map_err(files::failed("make a folder for the report in", &std::env::temp_dir()))?;
    let fresh = area.as_ref().map(|area| area.path.join("report"));
    let pattern = check.report.as_ref().and_then(|report| report.path.as_deref());
    let report_files = match (&fresh, pattern) {
        (Some(path), _) => Some(ReportFiles::at(path)),
        (None, pattern) => pattern.map(|pattern| ReportFiles::matching(root, pattern)),
    };
    let launched =
        fresh.map_or_else(|| check.clone(), |path| filled(check, REPORT_PLACEHOLDER, &path));

    let keeps_stdout = check.report.is_some() && report_files.is_none();
    let (mut tail, mut stdout) = (Tail::default(), Vec::new());
    let finished = start(&launched, root, &mut |stream, bytes| {
        tail.push(bytes);
        if keeps_stdout && stream == Stream::Stdout && stdout.len() <= MAX_REPORT_BYTES {
            stdout.extend_from_slice(bytes);
        }
    });
    let report = check.report.as_ref().map(|report| {
        let contents = report_files.map_or(Ok(vec![stdout]), ReportFiles::read)?;
        TestReport::read(report.format, &contents, &root.to_string_lossy())
    });
    Ok(RunResult { finished, report, output: tail.shown() })
}

/// Lower-case letters, which every language takes in a name.
pub fn unpredictable_word() -> Result<String> {
    let mut bytes = [0; 14];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(ErrorCode::Io, format!("cannot get random bytes: {cause}")))?;
    Ok(bytes.iter().map(|byte| char::from(b'a' + byte % 26)).collect())
}

/// `check`, with `path` wherever its `argv` or `env` has `placeholder`.
fn filled(check: &Check, placeholder: &str, path: &Path) -> Check {
    let mut check = check.clone();
    for text in check.argv.iter_mut().chain(check.env.values_mut()) {
        *text = text.replace(placeholder, &path.to_string_lossy());
    }
    check
}
