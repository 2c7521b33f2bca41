//! `ah hook HOST ACTION`, with a subcommand for each host that the core lists.

use ah_core::hosts::{Action, Host};
use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches, Subcommand};

use super::one_of;

pub struct HostEvent {
    pub host: Host,
    pub action: Option<Action>,
}

#[derive(Args)]
struct Arguments {
    /// What the host asks; without it, the payload's event decides
    #[arg(value_parser = one_of(Action::NAMED, Action::name))]
    action: Option<Action>,
    /// With can-stop: ask for a receipt only if the turn changed an input
    #[arg(long, requires = "action")]
    on_change: bool,
}

fn host_named(name: &str) -> Option<Host> {
    Host::ALL.into_iter().find(|host| host.name() == name)
}

impl Subcommand for HostEvent {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(Host::ALL.map(|host| {
            Arguments::augment_args(Command::new(host.name()))
                .about(format!("Answer the {host} payload on stdin"))
                .after_help(format!("Example:\n  ah hook {} can-write < payload.json", host.name()))
        }))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        host_named(name).is_some()
    }
}

impl FromArgMatches for HostEvent {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let chosen = matches.subcommand().and_then(|(name, rest)| Some((host_named(name)?, rest)));
        let (host, rest) = chosen.ok_or_else(|| Error::new(ErrorKind::InvalidSubcommand))?;
        let action = match Arguments::from_arg_matches(rest)? {
            Arguments { action, on_change: false } => action,
            Arguments { action: Some(Action::CanStop), .. } => Some(Action::CanStopOnChange),
            _ => {
                return Err(Error::raw(ErrorKind::ArgumentConflict, "--on-change is for can-stop"));
            }
        };
        Ok(Self { host, action })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|event| *self = event)
    }
}
