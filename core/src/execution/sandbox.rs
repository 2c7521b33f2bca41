//! What a check in the sandbox may see and write. Paths are absolute, in Linux's form.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, ErrorCode, Result};
use crate::base::machine_path::{ancestors, is_within, join, tidy};
use crate::base::path::{ProjectPath, place};
use crate::document::sandbox::Sandbox;
use crate::prelude::*;

/// The check's temporary folder.
pub(crate) const TEMPORARY: &str = "/tmp";

/// Each check finds these empty, but for the entries that it is told of. Programs take the right to
/// write in them for granted, and servers put their sockets there.
const PRIVATE: [&str; 4] = [TEMPORARY, "/var/tmp", "/dev/shm", "/run"];

/// It holds the sockets of the user's session, and a variable always names it.
const SESSION: &str = "/run/user";

/// A device can be written on a read-only mount, so `/dev` has only these.
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    ReadOnly,
    Writable,
    /// An empty folder that goes with the check.
    Private,
}

/// How the sandbox differs from a machine that is all read-only.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// A folder sorts before all that is in it, which is the order to mount them in.
    pub mounts: BTreeMap<String, Access>,
    /// Folders to make first, if they are missing.
    pub made: Vec<String>,
}

/// Where one command is to run.
pub struct Grounds<'a> {
    /// The project's root as the command sees it, with links resolved.
    pub project: &'a str,
    /// The top of its checkout, likewise.
    pub checkout: &'a str,
    /// Git's folders, and the file that points to them.
    pub git: &'a [String],
    /// Folders of `ah`'s own for the command to write in: for its report, or a trial's copy.
    pub lent: &'a [String],
    /// The paths in its words and variables.
    pub named: &'a [String],
    pub variables: &'a BTreeMap<String, String>,
    /// A path with every link resolved; `None` if nothing is there.
    pub resolve: &'a dyn Fn(&str) -> Option<String>,
}

impl Layout {
    pub fn new(sandbox: &Sandbox, grounds: &Grounds) -> Result<Self> {
        let mut layout = Self::default();
        let private = Vec::from_iter(PRIVATE.into_iter().filter_map(grounds.resolve));
        layout.set(private.iter().cloned().chain(["/dev".into()]), Access::Private);
        let devices = DEVICES.map(|name| join("/dev", name));
        layout.set(devices.iter().filter_map(|path| (grounds.resolve)(path)), Access::ReadOnly);

        layout.made = grounds.caches(sandbox)?;
        let lent = grounds.lent.iter().map(|folder| grounds.real(folder));
        let writable = lent.chain([grounds.project.into()]).chain(layout.made.clone());
        layout.set(writable, Access::Writable);

        layout.show_what_is_named(&private, grounds);
        layout.guard_records(grounds);
        Ok(layout)
    }

    /// For a path with links resolved.
    pub(crate) fn access(&self, path: &str) -> Access {
        ancestors(path).find_map(|it| self.mounts.get(it).copied()).unwrap_or(Access::ReadOnly)
    }

    fn set(&mut self, paths: impl IntoIterator<Item = String>, access: Access) {
        self.mounts.extend(paths.into_iter().map(|path| (path, access)));
    }

    /// A checkout or a toolchain may lie in a private folder. The entry that holds it stays in sight.
    fn show_what_is_named(&mut self, private: &[String], grounds: &Grounds) {
        let is_lent = |path: &String| grounds.lent.iter().any(|lent| is_within(path, lent));
        let named = grounds.named.iter().chain(grounds.git).map(|path| tidy(path));
        let named = named.chain([grounds.checkout.into()]).filter(|path| !is_lent(path));
        for path in named.flat_map(|path| [grounds.real(&path), path]) {
            let mut steps = ancestors(&path).zip(ancestors(&path).skip(1));
            let entry = steps.find(|(_, folder)| private.iter().any(|it| it == folder));
            if let Some((entry, _)) = entry
                && entry != SESSION
                && self.access(entry) == Access::Private
                && (grounds.resolve)(entry).is_some()
            {
                self.mounts.insert(entry.into(), Access::ReadOnly);
            }
        }
    }

    /// Keeps the pin, the receipt and the history from the check. A mount cannot be renamed, so each
    /// folder on the way to them becomes one, and none can be swapped for a forgery.
    fn guard_records(&mut self, grounds: &Grounds) {
        let own = [place::AGENTIC, place::LOCAL].map(|name| join(grounds.project, name));
        let present = own.iter().chain(grounds.git).filter(|it| (grounds.resolve)(it).is_some());
        let [agentic, _] = &own;
        self.made.push(agentic.clone());
        for record in [agentic].into_iter().chain(present) {
            // Where it is a link, both the link and what it leads to.
            let (folder, name) = record.rsplit_once('/').unwrap_or_default();
            for path in [join(&grounds.real(folder), name), grounds.real(record)] {
                if self.access(&path) != Access::Writable {
                    continue;
                }
                let way = ancestors(&path).filter(|it| self.access(it) == Access::Writable);
                self.set(Vec::from_iter(way.map(String::from)), Access::Writable);
                self.mounts.insert(path, Access::ReadOnly);
            }
        }
    }
}

impl Grounds<'_> {
    /// With links resolved as far as the path exists.
    pub(crate) fn real(&self, path: &str) -> String {
        let path = tidy(path);
        let resolved = ancestors(&path).find_map(|above| {
            let rest = path.strip_prefix(above)?.trim_start_matches('/');
            Some(tidy(&join(&(self.resolve)(above)?, rest)))
        });
        resolved.unwrap_or_else(|| path.clone())
    }

    /// The real paths of the policy's caches. A change or a check may plant a link wherever it can
    /// write, so no cache is reached through one there.
    fn caches(&self, sandbox: &Sandbox) -> Result<Vec<String>> {
        let named = Vec::from_iter(sandbox.caches().iter().filter_map(|it| self.expand(it)));
        let is_covered = |cache: &String| {
            is_within(cache, self.project)
                || named.iter().any(|other| other != cache && is_within(cache, other))
        };
        let real = |cache: &String| match self.real(cache) {
            real if real != *cache && is_within(cache, self.checkout) => {
                let cause = format!("the sandbox's cache {cache} is reached through a link");
                Err(Error::new(ErrorCode::SandboxUnavailable, cause)
                    .help("remove the link, or name the folder that it leads to"))
            }
            real => Ok(real),
        };
        named.iter().filter(|cache| !is_covered(cache)).map(real).collect()
    }

    /// `None` if it starts at a variable that the check lacks.
    fn expand(&self, cache: &str) -> Option<String> {
        let (start, rest) = cache.split_once('/').unwrap_or((cache, ""));
        let variable = if start == "~" { Some("HOME") } else { start.strip_prefix('$') };
        Some(tidy(&match variable {
            Some(name) => {
                let value = self.variables.get(name).filter(|value| !value.is_empty())?;
                join(&join(self.project, value), rest.trim_start_matches('/'))
            }
            None => join(self.project, cache),
        }))
    }
}

/// Refuses a project that is now the top of a checkout, if the file `note` says that a sandboxed check
/// ran while it was not.
pub fn require_same_checkout(prefix: &ProjectPath, note: Option<String>) -> Result<()> {
    let Some(note) = note.filter(|_| prefix.is_root()) else { return Ok(()) };
    let cause = "this project was part of a larger checkout, and now has a `.git` of its own, which a check may have made";
    Err(Error::new(ErrorCode::StateDamaged, cause)
        .help(format!("remove that `.git`; if it is yours, remove {note}")))
}

/// For a system that will not make the sandbox.
pub fn refusal(cause: &str) -> Error {
    let cause = format!("the policy asks for a sandbox, and none can be made here: {cause}");
    Error::new(ErrorCode::SandboxUnavailable, cause).help(
        "it takes Linux 5.12 or later with user namespaces (`user.max_user_namespaces` above 0): on Ubuntu, `sudo sysctl \
         kernel.apparmor_restrict_unprivileged_userns=0`; inside a container or an agent's own \
         sandbox, run ah outside it; or have the owner take `sandbox` out of the policy",
    )
}

#[cfg(test)]
mod tests {
    use super::Access::*;
    use super::*;

    const PROJECT: &str = "/home/ana/shop/web";

    /// On a machine where all is there but what is called `missing`, and `links` lead elsewhere.
    fn layout(caches: &[&str], named: &[&str], links: &[(&str, &str)]) -> Result<Layout> {
        let resolve = |path: &str| {
            let follow = |(link, to): &(&str, &str)| {
                Some(format!("{to}{}", path.strip_prefix(link).filter(|_| is_within(path, link))?))
            };
            (!path.contains("missing"))
                .then(|| links.iter().find_map(follow).unwrap_or(path.into()))
        };
        let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&text| text.to_owned()));
        let variables = [("HOME", "/home/ana"), ("GOCACHE", "/var/go"), ("EMPTY", "")];
        let grounds = Grounds {
            project: PROJECT,
            checkout: "/home/ana/shop",
            git: &texts(&["/home/ana/shop/.git"]),
            lent: &texts(&["/tmp/ah/run-1"]),
            named: &texts(named),
            variables: &variables.map(|(name, value)| (name.into(), value.into())).into(),
            resolve: &resolve,
        };
        Layout::new(&Sandbox::With { caches: texts(caches) }, &grounds)
    }

    fn writable(layout: &Layout) -> Vec<&str> {
        layout.mounts.iter().filter(|it| *it.1 == Writable).map(|it| it.0.as_str()).collect()
    }

    #[test]
    fn only_the_project_and_what_is_lent_can_be_written() {
        let layout = layout(&[], &["/home/ana/bin"], &[]).unwrap();
        assert_eq!(writable(&layout), [PROJECT, "/tmp/ah/run-1"]);
        for (path, access) in [
            ("/home/ana/shop/web/.agentic/local/pin.json", ReadOnly),
            ("/home/ana/shop/.git/HEAD", ReadOnly),
            ("/home/ana/shop/website", ReadOnly),
            ("/dev/sda", Private),
            ("/tmp/anything", Private),
        ] {
            assert_eq!(layout.access(path), access, "{path}");
        }
    }

    #[test]
    fn a_cache_starts_at_home_at_a_variable_or_at_the_project() {
        let caches = ["~/.npm", "$GOCACHE/missing", "$UNSET/x", "$EMPTY/x", "../target", "/opt/c/"];
        let made = layout(&caches, &[], &[("/var/go", "/disk/go")]).unwrap().made;
        let expected = ["/home/ana/.npm", "/disk/go/missing", "/home/ana/shop/target", "/opt/c"];
        assert_eq!(made[..made.len() - 1], expected);
    }

    #[test]
    fn a_link_that_a_change_could_plant_opens_nothing() {
        let links = [
            ("/home/ana/shop/web/out", "/etc"),
            ("/home/ana/shop/target", "/etc"),
            ("/opt/c/inner", "/etc"),
        ];
        let opened = layout(&["out", "/opt/c", "/opt/c/inner"], &[], &links).unwrap();
        assert_eq!(writable(&opened), [PROJECT, "/opt/c", "/tmp/ah/run-1"]);
        assert!(layout(&["../target"], &[], &links).unwrap_err().message.contains("link"));
    }

    #[test]
    fn the_records_stay_guarded_inside_a_cache_and_behind_a_link() {
        let links = [("/home/ana/shop/web/.agentic", "/home/ana/state/web")];
        let layout = layout(&["~"], &[], &links).unwrap();
        for record in ["/home/ana/shop/.git", links[0].0, links[0].1] {
            assert_eq!(layout.mounts.get(record), Some(&ReadOnly), "{record}");
        }
        let ways = ["/home/ana", "/home/ana/shop", PROJECT, "/home/ana/state", "/tmp/ah/run-1"];
        assert_eq!(writable(&layout), ways);
    }

    #[test]
    fn a_private_folder_shows_only_the_entries_that_are_named() {
        let named =
            ["/tmp/env/bin", "/tmp/ah/run-1/report", "/tmp/missing", "/run/user/7", "/opt/x"];
        let layout = layout(&[], &named, &[("/opt/x", "/var/tmp/x/y")]).unwrap();
        let access = ["/tmp/env", "/var/tmp/x", "/tmp/ah", "/tmp/missing", "/run/user"];
        assert_eq!(
            access.map(|it| layout.access(it)),
            [ReadOnly, ReadOnly, Private, Private, Private]
        );
    }
}
