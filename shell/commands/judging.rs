//! The arguments of every command that judges a change.

use std::path::PathBuf;

use ah_core::base::error::Result;

use crate::gate::Gate;
use crate::output::Format;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Judging {
    /// The project, or any folder inside it
    #[arg(default_value = ".")]
    target: PathBuf,
    /// Judge against the merge base with this ref, and not against the pin
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// How to print the result
    #[arg(long, value_name = "F")]
    pub format: Option<Format>,
}

impl Judging {
    pub fn project(&self) -> Result<Project> {
        Project::at_base(&self.target, self.base_ref.as_deref())
    }

    pub fn gate(&self, project: &Project) -> Result<Gate> {
        Gate::local(project, self.base_ref.as_deref())
    }
}
