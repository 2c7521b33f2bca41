//! Answers the core's questions about commits, refs and reflogs.

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::engine::MAX_ANALYSED_BYTES;
use ah_core::gate::baseline::{History, Move, Node, Route};
use ah_core::gate::objects::ObjectId;
use ah_core::gate::readers::Commit;

use super::{Repository, command};
use crate::files;
use crate::store::Store;

impl Repository {
    /// The lines that git prints, each split at its NULs. `input` holds names, one a line.
    fn rows<T>(
        &self,
        arguments: &[&str],
        input: &str,
        row: impl Fn(&[&str]) -> Option<T>,
    ) -> Result<Vec<T>> {
        let output =
            command::output_for(&mut self.project.checkout.git(arguments), input.as_bytes())?;
        let text = String::from_utf8_lossy(&output);
        Ok(text.lines().filter_map(|line| row(&Vec::from_iter(line.split('\0')))).collect())
    }

    fn line(&self, arguments: &[&str]) -> Result<Option<String>> {
        let line = command::answer(&mut self.project.checkout.git(arguments))?;
        Ok(line.map(|line| String::from_utf8_lossy(line.trim_ascii()).into()))
    }
}

impl History for Repository {
    fn commit(&self, name: &str) -> Result<Option<ObjectId>> {
        self.objects.commit(name)
    }

    fn merge_base(&self, commit: ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>> {
        if others.contains(&commit) {
            return Ok(Some(commit));
        }
        let ids: Vec<_> = [&commit].into_iter().chain(others).map(ObjectId::to_string).collect();
        let arguments =
            Vec::from_iter(["merge-base"].into_iter().chain(ids.iter().map(String::as_str)));
        Ok(self.line(&arguments)?.and_then(|line| line.parse().ok()))
    }

    /// Read from the configuration file, which spares every hook a process.
    fn remotes(&self) -> Vec<String> {
        let config =
            files::read(&self.project.checkout.common.join("config"), 1 << 20).ok().flatten();
        let name = |line: &str| {
            Some(line.trim().strip_prefix("[remote \"")?.strip_suffix("\"]")?.to_owned())
        };
        let mut remotes: Vec<_> =
            String::from_utf8_lossy(&config.unwrap_or_default()).lines().filter_map(name).collect();
        if remotes.is_empty() && self.project.checkout.common.join("refs/remotes/origin").exists() {
            remotes.push("origin".into());
        }
        remotes
    }

    fn is_shallow(&self) -> bool {
        self.project.checkout.common.join("shallow").exists()
    }

    fn branch(&self) -> Result<Option<String>> {
        self.line(&["symbolic-ref", "-q", "HEAD"])
    }

    fn refs(&self, names: &[&str]) -> Result<Vec<(String, ObjectId)>> {
        let command =
            ["for-each-ref", "--sort=-committerdate", "--format=%(refname)%00%(objectname)", "--"];
        self.rows(&[&command, names].concat(), "", |row| {
            let &[name, id] = row else { return None };
            Some((name.into(), id.parse().ok()?))
        })
    }

    fn moves(&self, refs: &[&str], most: Option<usize>) -> Result<Vec<Move>> {
        let most = most.map_or("--max-count=-1".into(), |most| format!("--max-count={most}"));
        let command = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", &most];
        let rest =
            ["--format=%gD%x00%H%x00%gs", "--encoding=UTF-8", "--ignore-missing", "--stdin", "--"];
        self.rows(&[command, rest].concat(), &(refs.join("\n") + "\n"), |row| {
            let &[entry, to, message] = row else { return None };
            let (name, at) = entry.strip_suffix('}')?.rsplit_once("@{")?;
            let (to, at) = (to.parse().ok()?, at.parse().ok()?);
            Some(Move { name: name.into(), to, at, message: message.into() })
        })
    }

    fn commits(&self, tips: &[ObjectId], known: ObjectId, since: Option<u64>) -> Result<Vec<Node>> {
        let input: String = tips.iter().map(|tip| format!("{tip}\n")).collect();
        let format = "--format=%H%x00%P%x00%ae%x00%at%x00%ce%x00%ct%x00%s";
        let since = format!("--max-age={}", since.unwrap_or(0));
        let command =
            ["rev-list", "--topo-order", "--reverse", "--ignore-missing", "--encoding=UTF-8"];
        let arguments = [&command[..], &[format, &since, "--stdin", "--"]].concat();
        self.rows(&arguments, &format!("{input}^{known}\n"), |row| {
            let &[id, parents, author, authored_at, committer, committed_at, subject] = row else {
                return None;
            };
            Some(Node {
                id: id.parse().ok()?,
                parents: parents.split(' ').filter_map(|id| id.parse().ok()).collect(),
                author: author.into(),
                authored_at: authored_at.parse().unwrap_or(0),
                committer: committer.into(),
                committed_at: committed_at.parse().unwrap_or(0),
                subject: subject.into(),
            })
        })
    }

    fn committer(&self) -> Option<String> {
        let identity = self.line(&["var", "GIT_COMMITTER_IDENT"]).ok()??;
        Some(identity.split_once('<')?.1.split_once('>')?.0.into())
    }

    fn files(&self, commit: ObjectId) -> Result<Box<dyn Commit>> {
        Ok(Box::new(self.files_at(Some(commit))?))
    }

    fn known_route(&self) -> Option<Route> {
        Store::of(&self.project).route()
    }

    fn working_file(&self, path: &ProjectPath) -> Option<Vec<u8>> {
        files::read(&files::locate(&self.project.root, path), MAX_ANALYSED_BYTES).ok()?
    }
}
