//! A host's stop: which project it is about, and how often it was refused in a row.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ah_core::analysis::Search;
use ah_core::base::digest::Digest;
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::place;
use ah_core::hooks::decision::Decision;
use ah_core::hooks::stop;
use ah_core::hosts::Host;
use ah_core::hosts::payload::Payload;
use ah_core::render::gate::stop_refusal;

use crate::files;
use crate::gate::Gate;
use crate::project::Project;

/// A count this old belongs to a conversation that was interrupted.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// The project that a conversation works on. It follows the agent into another worktree or guarded
/// project, but not into a folder that it merely visits.
pub fn project(host: Host, cwd: &Path) -> Result<Project> {
    let visited = Project::find(cwd);
    let began_in = host.project_variable().and_then(std::env::var_os);
    let Some(home) = began_in.and_then(|folder| Project::find(folder.as_ref()).ok()) else {
        return visited;
    };
    let has_policy = |project: &Project| project.root.join(place::POLICY).is_file();
    let repository = |project: &Project| files::canonical(&project.checkout.common).ok();
    Ok(match visited {
        Ok(visited)
            if visited.root.starts_with(&home.checkout.root) && !visited.checkout.is_linked() =>
        {
            if has_policy(&visited) && !has_policy(&home) {
                visited
            } else {
                home
            }
        }
        Ok(visited) if repository(&visited) == repository(&home) => {
            let counterpart = files::locate(&visited.checkout.root, &home.prefix());
            Project::find(&counterpart).ok().filter(has_policy).unwrap_or(visited)
        }
        Ok(visited) if has_policy(&visited) => visited,
        _ => home,
    })
}

/// The attempt is counted before it is judged, so that no failure after that can repeat for ever.
pub fn stop(
    host: Host,
    cwd: &Path,
    payload: Result<Payload>,
    print: impl Fn(&Decision) + Send + Sync + 'static,
) -> Decision {
    let project = project(host, cwd);
    let session = payload.as_ref().ok().and_then(|payload| payload.session.as_deref());
    let attempts = project.as_ref().ok().map(|project| Attempts::of(project, host, session));
    let may_refuse = stop::may_refuse(host, payload.as_ref().ok(), || attempts.as_ref()?.add());
    if may_refuse {
        super::refuse_on_abort();
    } else {
        attempts.iter().for_each(Attempts::forget);
        std::panic::set_hook(Box::new(move |panic| {
            let bug = Error::new(ErrorCode::Internal, format!("ah has a bug: {panic}"));
            print(&Decision::unrefusable(Err(&bug)));
            std::process::exit(0);
        }));
    }
    let status = payload
        .and(project)
        .and_then(|project| Gate::local(&project, None)?.status(Search::Nearby));
    let decision = Decision::stop(status.as_ref(), may_refuse, stop_refusal);
    attempts.iter().filter(|_| decision.allowed).for_each(Attempts::forget);
    decision
}

/// One conversation's stops in a row, as the length of a file: an append needs no lock, and no
/// crash can leave it unreadable.
struct Attempts {
    root: PathBuf,
    file: PathBuf,
}

impl Attempts {
    fn of(project: &Project, host: Host, session: Option<&str>) -> Self {
        let name = Digest::of(format!("{} {session:?}", host.name()).as_bytes()).hex();
        let file = project.root.join(place::LOCAL).join("hosts/stops").join(name);
        Self { root: project.root.clone(), file }
    }

    fn add(&self) -> Option<u64> {
        let folder = self.file.parent()?;
        files::local_folder(&self.root).ok()?;
        fs::create_dir_all(folder).ok()?;
        for entry in fs::read_dir(folder).ok()?.flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            if age > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let mut file = File::options().append(true).create(true).open(&self.file).ok()?;
        file.write_all(b".").ok()?;
        Some(file.metadata().ok()?.len()).filter(|&count| count > 0)
    }

    fn forget(&self) {
        let _ = fs::remove_file(&self.file);
    }
}
