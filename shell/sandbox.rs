//! Gathers what the core needs to lay out the sandbox for a command.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use ah_core::base::error::Result;
use ah_core::document::sandbox::Sandbox;
use ah_core::ecosystems;
use ah_core::execution::outcome::{Finished, Trouble};
use ah_core::execution::sandbox::{Grounds, Layout};

use crate::files;
use crate::git::Checkout;
use crate::process::{self, Cancellation, Launch, Sink};

pub struct Enclosure<'a> {
    pub sandbox: &'a Sandbox,
    /// The project's root, as the command sees it.
    pub root: &'a Path,
    /// Folders of `ah`'s own that the command writes in.
    pub lent: Vec<&'a Path>,
    /// Only for `ah`'s own work on a trial's git folder.
    pub opens_git: bool,
}

impl Enclosure<'_> {
    /// Runs the command: in the sandbox, if the policy has one.
    pub fn run(&self, launch: Launch, cancellation: &Cancellation, sink: Sink) -> Finished {
        match self.enclose(launch) {
            Ok(launch) => process::run(&launch, cancellation, sink),
            Err(error) => Finished::without_process(Trouble::NoSandbox(error)),
        }
    }

    fn enclose(&self, mut launch: Launch) -> Result<Launch> {
        if !self.sandbox.is_on() {
            return Ok(launch);
        }
        let program = &mut launch.program;
        let checkout = self.root.ancestors().find_map(Checkout::at);
        let git = checkout.iter().filter(|_| !self.opens_git);
        let git = git.flat_map(|it| [it.root.join(".git"), it.own.clone(), it.common.clone()]);
        let values = program.environment.iter().map(|(_, value)| value);
        let words = values.chain(&program.arguments).chain([&program.path]);
        let named = words.flat_map(env::split_paths).filter(|path| path.is_absolute());
        let variables = program.environment.iter().map(|(name, value)| (text(name), text(value)));
        let grounds = Grounds {
            project: &text(self.root),
            checkout: &text(checkout.as_ref().map_or(self.root, |it| &it.root)),
            git: &Vec::from_iter(git.map(text)),
            lent: &Vec::from_iter(self.lent.iter().map(text)),
            named: &Vec::from_iter(named.map(text)),
            variables: &BTreeMap::from_iter(variables),
            resolve: &|path| files::canonical(path.as_ref()).ok().map(text),
        };
        let layout = Layout::new(self.sandbox, &grounds)?;
        for (name, value) in ecosystems::sandbox::variables(&layout, &grounds) {
            program.environment.retain(|(other, _)| other != name);
            program.environment.push((name.into(), value.into()));
        }
        launch.sandbox = Some(layout);
        Ok(launch)
    }
}

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into()
}
