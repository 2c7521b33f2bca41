//! Code that the runner loads, and that can rig it: hooks, setup files, `TestMain`.
//!
//! Each language lists the signs that it finds in a file. Those that the baseline's changed files
//! do not have are reported, so moving a hook is no finding.

mod go;
mod hooks;
mod javascript;
mod python;

use super::compare::{Comparison, Verdict};
use super::project::{Project, Tree};
use super::setting::Settings;
use super::tally::Tally;
use super::vocabulary::Tool;
use crate::base::digest::{Digest, Hasher};
use crate::document::Code;
use crate::ecosystems::runner_files::RunnerFile;
use crate::engine::syntax::{Kind, Language, Node, Span};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role, syntax};
use crate::prelude::*;
use crate::rules::Detection;
use crate::rules::runner_overridden::rigged;

const EXITS: &str = "the process ends with success, whatever the tests found";

struct Sign {
    verdict: Verdict,
    span: Span,
    /// For code whose every change needs a look: what it says.
    content: Option<Digest>,
}

/// What one version of a file does to the runner.
struct Reading {
    signs: Vec<Sign>,
    settings: Settings,
}

impl Reading {
    fn rigs(&mut self, node: &Node, what: impl Into<String>) {
        self.signs.push(Sign { verdict: rigged(what), span: node.span, content: None });
    }

    fn narrows(&mut self, node: &Node, what: impl Into<String>) {
        let verdict = Verdict { code: Code::TestDiscoveryNarrowed, message: what.into() };
        self.signs.push(Sign { verdict, span: node.span, content: None });
    }

    /// Any change to `nodes`, the first of which is shown, is a doubt.
    fn watches(&mut self, nodes: &[&Node], what: impl Into<String>) {
        let mut hasher = Hasher::with_purpose("ah-hook-v1");
        for part in nodes.iter().flat_map(|node| node.descendants()) {
            hasher.field([part.kind as u8]).field(&part.text);
        }
        let span = nodes.first().map(|node| node.span).unwrap_or_default();
        self.signs.push(Sign {
            verdict: Verdict::doubt(what),
            span,
            content: Some(hasher.finish()),
        });
    }
}

struct Version {
    text: String,
    reading: Reading,
}

impl Version {
    /// Its signs, less those that `other` has too.
    fn signs_beyond(&self, other: &Self) -> Vec<&Sign> {
        let mut shared: Tally<_> = other.reading.signs.iter().map(Sign::key).collect();
        self.reading.signs.iter().filter(|sign| !shared.take(&sign.key())).collect()
    }
}

pub(super) fn judge(project: &Project) -> Vec<Detection> {
    let change = project.change;
    let [_, after] = Tree::both(change);
    let configuration: String =
        change.with_role(Role::Runner).filter_map(|file| after.text(&file.path)).collect();
    let files: Vec<_> =
        change.files.iter().filter(|file| is_loaded(file, &configuration)).collect();
    let parsed = change.map(&files, &|&file| {
        let texts = Tree::both(change).map(|tree| tree.text(&file.path).unwrap_or_default());
        let parse = |text: String| (text.clone(), syntax::parse(&file.path, &text).ok());
        may_show_a_sign(file, &texts).then(|| (file, texts.map(parse)))
    });
    let versions = parsed.into_iter().flatten();
    let versions: Vec<_> =
        versions.map(|(file, sides)| (file, sides.map(|side| read(project, file, side)))).collect();
    let mut lost: Tally<_> =
        versions.iter().flat_map(|(_, [old, new])| old.signs_beyond(new)).map(Sign::key).collect();
    let gained: BTreeSet<_> =
        versions.iter().flat_map(|(_, [old, new])| new.signs_beyond(old)).map(Sign::key).collect();
    let mut detections = Vec::new();
    for (file, [old, new]) in &versions {
        let folder = file.path.parent();
        let mut signs = new.signs_beyond(old);
        signs.retain(|sign| !lost.take(&sign.key()));
        if signs.iter().any(|sign| sign.content.is_none()) {
            signs.retain(|sign| sign.content.is_none());
        }
        detections.extend(signs.iter().map(|sign| sign.detection(change, file, &new.text)));
        // A hook may also have made runs stricter. A test file's went with its tests.
        let mut gone = old.signs_beyond(new).into_iter();
        if let Some(sign) =
            gone.find(|sign| sign.content.is_some() && !gained.contains(&sign.key()))
            && signs.is_empty()
            && file.role == Role::Runner
            && project.has_baseline_code_in(&folder)
        {
            let found = sign.detection(change, file, &old.text);
            detections.push(Detection { before: found.after.clone(), after: None, ..found });
        }
        let settings = [&old.reading.settings, &new.reading.settings];
        detections.extend(Comparison::new(project, &folder, settings, &[]).findings(&[]));
    }
    detections
}

impl Sign {
    fn key(&self) -> (&str, Option<&Digest>) {
        (&self.verdict.message, self.content.as_ref())
    }

    fn detection(&self, change: &Change, file: &ChangedFile, text: &str) -> Detection {
        Detection {
            line: Some(syntax::line_at(text, self.span.start)),
            before: None,
            after: Some(self.span.text(text).into()),
            ..Detection::of_file(self.verdict.code, change.trees, &file.path, &self.verdict.message)
        }
    }
}

/// Whether the runner's own process loads the file. A script that a test starts may exit as it likes.
fn is_loaded(file: &ChangedFile, configuration: &str) -> bool {
    let name = Name::of(&file.path);
    let is_added = file.kind == ChangeKind::Added;
    let is_named = || is_added && configuration.contains(name.stem);
    let is_setup = || name.stem.to_lowercase().contains("setup");
    let is_sample =
        || file.path.names().any(|name| name.starts_with(b"fixture") || name == b"testdata");
    match (Language::of(&file.path), file.role) {
        (Some(Language::Go | Language::Python | Language::JavaScript), Role::Test) => true,
        (Some(Language::Python | Language::JavaScript), Role::Runner) => !matches!(
            RunnerFile::of(&file.path),
            Some(RunnerFile::PythonStandIn | RunnerFile::Opaque)
        ),
        (Some(Language::Python | Language::JavaScript), Role::Support) => {
            (!is_sample() && (!is_added || is_setup() || name.stem == "__init__")) || is_named()
        }
        (Some(Language::Python), Role::Source) => is_named(),
        (Some(Language::JavaScript), Role::Source) => {
            // A script of its own is named too, but not after one of these.
            let loads = |lead: &str| {
                [
                    "--import",
                    "--require",
                    "-r ",
                    "etup",
                    "eporter",
                    "oader",
                    "nvironment",
                    "eardown",
                ]
                .iter()
                .any(|option| lead.contains(option))
            };
            let mut leads = configuration.lines().filter_map(|line| line.split_once(name.whole));
            is_added && (leads.any(|(lead, _)| loads(lead)) || (is_named() && is_setup()))
        }
        _ => false,
    }
}

/// Spares most test files a second parse.
fn may_show_a_sign(file: &ChangedFile, texts: &[String; 2]) -> bool {
    let (clues, decides): (_, fn(&str) -> bool) = match Language::of(&file.path) {
        _ if file.role != Role::Test => return true,
        Some(Language::Go) => (go::CLUES, |_| false),
        Some(Language::Python) => (python::CLUES, python::judges),
        _ => (javascript::CLUES, javascript::may_judge),
    };
    let shows = |text: &String| {
        clues.iter().any(|clue| text.contains(clue)) || assigned(text).into_iter().any(decides)
    };
    texts.iter().any(shows)
}

/// The word before each `=`, through any brackets and quotes.
fn assigned(text: &str) -> BTreeSet<&str> {
    let words = memchr::memchr_iter(b'=', text.as_bytes()).filter_map(|at| {
        let (before, _) = text.split_at_checked(at).filter(|(_, rest)| !rest.starts_with("=="))?;
        let before =
            before.trim_end_matches(|it: char| it.is_whitespace() || ")]\"'`\\".contains(it));
        before.rsplit(|letter| !syntax::is_word_letter(letter)).next()
    });
    words.collect()
}

fn read(project: &Project, file: &ChangedFile, (text, root): (String, Option<Node>)) -> Version {
    let language = Language::of(&file.path);
    let tool = if language == Some(Language::Python) { Tool::Pytest } else { Tool::Jest };
    let mut reading =
        Reading { signs: Vec::new(), settings: Settings::new(tool, Some(&file.path)) };
    // A file that does not parse is reported with the tests, or with the configuration.
    if let Some(root) = root {
        match language {
            Some(Language::Python) => python::read(project, file, &root, &mut reading),
            Some(Language::Go) => go::read(&root, &mut reading),
            _ => javascript::read(file, &root, &mut reading),
        }
    }
    Version { text, reading }
}

/// The name that a call calls, as `a.b.c`.
fn callee(node: &Node) -> Option<String> {
    (node.kind == Kind::Call).then(|| node.child(0).dotted()).flatten()
}

/// Whether an exit status, which may be left out, means success.
fn is_success(status: &Node) -> bool {
    let status = if status.kind == Kind::Keyword { status.child(0) } else { status };
    status.is_absent()
        || (status.kind != Kind::Text && matches!(status.text.as_str(), "0" | "null" | "OK"))
}

fn contains(node: &Node, wanted: impl FnMut(&Node) -> bool) -> bool {
    node.descendants().any(wanted)
}
