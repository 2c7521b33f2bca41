//! Chooses among the suites that the runners propose, so that each test file is run once.

use super::doubts;
use crate::analysis::settings::Reach;
use crate::base::path::ProjectPath;
use crate::document::policy::{Check, MAX_CHECKS};
use crate::ecosystems::layout::{is_program, is_sample, notation};
use crate::engine::commands::Purpose;
use crate::engine::layout::Folders;
use crate::engine::runner::{Folder, Grounds, Proposed, Suite, Survey, Weight};
use crate::engine::{Name, Role};
use crate::prelude::*;

/// A suite, with where it came from and what it runs.
pub(super) struct Candidate<'a> {
    pub(super) suite: Suite,
    folder: ProjectPath,
    /// The place of its language among the ecosystems.
    pub(super) ecosystem: usize,
    left_behind: BTreeSet<String>,
    pub(super) reach: Reach<'a>,
}

/// Each check is there with its reason.
#[derive(Default)]
pub(super) struct Choice {
    pub(super) checks: Vec<(Check, String)>,
    pub(super) offers: Vec<(Check, String)>,
    pub(super) notes: Vec<String>,
    pub(super) left_behind: BTreeSet<String>,
}

pub(super) fn choose<'a>(survey: &Survey, files: &'a [(ProjectPath, Role)]) -> Choice {
    let mut choice = Choice::default();
    let mut all: Vec<Candidate<'a>> = Vec::new();
    for folder in survey.folders() {
        all.extend(candidates(survey, &folder, files, &mut choice.notes));
    }
    let mut chosen: Vec<&Candidate> = Vec::new();
    for candidate in all.iter().filter(|it| it.suite.grounds <= Grounds::Further) {
        if !is_superseded(candidate, &all, &chosen) && runs_mostly_new_files(candidate, &chosen) {
            chosen.push(candidate);
        }
    }
    // What cannot be followed may run anything below it, so the innermost come first.
    let mut unread: Vec<_> = all.iter().filter(|it| it.suite.grounds == Grounds::Unread).collect();
    unread.sort_by_key(|it| core::cmp::Reverse(it.folder.names().count()));
    let doubted = all.iter().filter(|it| it.suite.grounds == Grounds::Offer);
    let doubted: BTreeSet<_> = doubted.flat_map(|it| it.reach.possible.iter().copied()).collect();
    for candidate in unread {
        if candidate.reach.possible.difference(&doubted).any(|file| is_stranded(file, &chosen)) {
            chosen.push(candidate);
        }
    }
    if chosen.is_empty() {
        chosen = last_resort(&all);
    }
    chosen.sort_by_key(|it| &it.folder);
    chosen.iter().for_each(|candidate| choice.take(candidate));
    choice.notes.extend(left_out_runners(survey, &chosen));
    for folder in survey.folders() {
        survey.registry.runners().for_each(|runner| (runner.complete)(&folder, &mut choice.checks));
    }
    for candidate in all.iter().filter(|it| !chosen.iter().any(|own| core::ptr::eq(*own, *it))) {
        let files = &candidate.reach.possible;
        let is_run = |file| chosen.iter().any(|it| it.reach.possible.contains(file));
        let is_unplaced = candidate.suite.grounds == Grounds::Unread
            && (files.is_empty() || !files.iter().all(is_run));
        if candidate.suite.grounds == Grounds::Offer || is_unplaced {
            candidate.suite.checks.iter().for_each(|offer| choice.offer(offer.clone()));
        }
    }
    choice
}

/// A sentence for each runner that the project's `test` starts beside a chosen one, and no check does.
fn left_out_runners(survey: &Survey, chosen: &[&Candidate]) -> BTreeSet<String> {
    let main = survey
        .stated
        .iter()
        .filter(|it| it.run.purpose == Purpose::Tests && it.grounds().0 == Grounds::Main);
    let (run, left): (Vec<_>, Vec<_>) = main
        .filter_map(|stated| Some((stated, stated.run.runner?.name)))
        .partition(|(_, name)| chosen.iter().any(|it| it.reach.runners.contains(name)));
    let left = left
        .into_iter()
        .filter(|(it, _)| run.iter().any(|(other, _)| other.command() == it.command()));
    left.map(|(it, _)| format!("{} too, which no check does: `{}`", it.reason(), it.run.line))
        .collect()
}

/// What the runners propose for one folder, the best first.
fn candidates<'a>(
    survey: &Survey,
    folder: &Folder,
    files: &'a [(ProjectPath, Role)],
    notes: &mut Vec<String>,
) -> Vec<Candidate<'a>> {
    let is_aside = || {
        // A folder such as `test-projects` holds what the tests are run on.
        let is_among_tests = Folders::of(&folder.path.join("file")).tests
            || folder.path.parent().names().any(has_test_word);
        is_sample(&folder.path)
            || is_submodule(folder)
            || (is_among_tests && !folder.stated().any(|it| it.is_in_pipeline()))
    };
    let mut found = Vec::new();
    for (ecosystem, tooling) in survey.registry.toolings.iter().enumerate() {
        for runner in tooling.runners {
            let mut proposed = Proposed::default();
            (runner.propose)(folder, &mut proposed);
            proposed.share_set_up(folder, runner, tooling);
            let is_empty = proposed.suites.is_empty() && proposed.notes.is_empty();
            if is_empty || (!proposed.is_member && is_aside()) {
                continue;
            }
            notes.extend(proposed.notes);
            found.extend(proposed.suites.into_iter().map(|suite| {
                let checks = suite.checks.iter().filter(|_| suite.grounds != Grounds::Offer);
                let reach = Reach::of(checks.map(|(check, _)| check), survey.tree, files);
                let (folder, left_behind) = (folder.path.clone(), proposed.left_behind.clone());
                Candidate { suite, folder, ecosystem, left_behind, reach }
            }));
        }
    }
    for index in 0..found.len() {
        let doubt = found.get(index).and_then(|it| doubts::about(it, folder, &found));
        if let Some((doubt, Candidate { suite, .. })) = doubt.zip(found.get_mut(index)) {
            suite.grounds = Grounds::Offer;
            suite.checks.iter_mut().for_each(|(_, reason)| reason.extend([", but ", doubt]));
        }
    }
    found.sort_by_key(|it| (it.suite.grounds, core::cmp::Reverse(it.reach.sure.len())));
    found
}

fn has_test_word(name: &[u8]) -> bool {
    name.split(|it| b"-_.".contains(it)).any(|word| matches!(word, b"test" | b"tests"))
}

fn is_submodule(folder: &Folder) -> bool {
    let modules = folder.open(ProjectPath::ROOT).text(".gitmodules").unwrap_or_default();
    let mut paths = modules.lines().filter_map(|line| line.trim().strip_prefix("path = "));
    paths.any(|path| folder.path.is_within(path))
}

/// The project's own commands and the usual one are two ways to run a folder's tests. Its own are
/// taken, unless they run so few that the rest must be run in a way that was not seen.
fn is_superseded(candidate: &Candidate, all: &[Candidate], chosen: &[&Candidate]) -> bool {
    let is_beside =
        |it: &&Candidate| it.folder == candidate.folder && it.ecosystem == candidate.ecosystem;
    let light_files = |wanted: fn(Grounds) -> bool| {
        let suites = all.iter().filter(is_beside).filter(|it| wanted(it.suite.grounds));
        let files = suites.flat_map(|it| &it.reach.possible);
        files.filter(|it| Weight::of(&it.text()) == Weight::Light).collect::<BTreeSet<_>>().len()
    };
    match candidate.suite.grounds {
        Grounds::Main | Grounds::Stated => {
            2 * light_files(|it| it < Grounds::Usual) < light_files(|it| it == Grounds::Usual)
        }
        Grounds::Usual => {
            chosen.iter().any(|it| is_beside(it) && it.suite.grounds < Grounds::Usual)
        }
        _ => false,
    }
}

/// A suite further up is trusted to run a file only if its settings show that it does. So is one of
/// another runner, for a file that the candidate's settings name.
fn runs_mostly_new_files(candidate: &Candidate, chosen: &[&Candidate]) -> bool {
    let above: Vec<_> = chosen.iter().filter(|it| candidate.folder.is_within(&it.folder)).collect();
    let is_run = |file: &ProjectPath| {
        let is_claimed = |it: &Candidate| {
            candidate.reach.sure.contains(file)
                && !it.reach.runners.is_empty()
                && it.reach.runners.is_disjoint(&candidate.reach.runners)
        };
        above.iter().any(|it| match it.folder == candidate.folder && !is_claimed(it) {
            true => it.reach.possible.contains(file),
            false => it.reach.sure.contains(file),
        })
    };
    let files = &candidate.reach.possible;
    let is_own = |file: &&&ProjectPath| !is_sample(&file.parent().seen_from(&candidate.folder));
    let (run, new): (Vec<&&ProjectPath>, Vec<_>) =
        files.iter().filter(is_own).partition(|it| is_run(it));
    new.len() > run.len()
}

/// Whether this is a test in a language for which nothing has been chosen around it. If something
/// has, the project leaves the file out on purpose.
fn is_stranded(file: &ProjectPath, chosen: &[&Candidate]) -> bool {
    let language = |path| crate::ecosystems::language(path).map(|it| it.extensions());
    let is_alike = |other: &&ProjectPath| match language(file) {
        Some(extensions) => extensions.contains(&Name::of(other).extension),
        None => Name::of(other).extension == Name::of(file).extension,
    };
    let is_seen_to =
        |it: &&Candidate| file.is_within(&it.folder) && it.reach.possible.iter().any(is_alike);
    // Beside a suite that is known, scripts are more often its helpers than a suite of their own.
    let is_script = matches!(Name::of(file).extension, "sh" | "bash");
    let is_code = is_program(file) || notation(Name::of(file).extension).is_some();
    is_code
        && (chosen.is_empty() || !(is_script || Weight::of(&file.text()) == Weight::EndToEnd))
        && !is_sample(&file.parent())
        && !chosen.iter().any(is_seen_to)
}

/// For a project in which no suite is known to run a test file.
fn last_resort<'c, 'a>(all: &'c [Candidate<'a>]) -> Vec<&'c Candidate<'a>> {
    let of = |wanted: &dyn Fn(&Candidate) -> bool| {
        let depth = |it: &Candidate| it.folder.names().count();
        let top = all.iter().filter(|it| wanted(it)).map(depth).min();
        let mut taken = BTreeSet::new();
        let outermost = all.iter().filter(|it| wanted(it) && Some(depth(it)) == top);
        outermost.filter(|it| taken.insert((&it.folder, it.ecosystem))).collect::<Vec<_>>()
    };
    let kinds: [&dyn Fn(&Candidate) -> bool; 3] = [
        &|it| it.suite.grounds == Grounds::Guess && !it.reach.possible.is_empty(),
        &|it| it.suite.grounds == Grounds::Unread,
        &|it| it.suite.grounds <= Grounds::Usual,
    ];
    kinds.into_iter().map(of).find(|found| !found.is_empty()).unwrap_or_default()
}

impl Choice {
    fn take(&mut self, Candidate { suite, left_behind, .. }: &Candidate) {
        // One place is kept for a build.
        if self.checks.len() + suite.checks.len() >= MAX_CHECKS {
            let note =
                format!("a policy holds {MAX_CHECKS} checks, so the later suites are left out");
            return self.notes.extend(Some(note).filter(|it| !self.notes.contains(it)));
        }
        for (check, reason) in &suite.checks {
            // One command of the project's may stand for several runners.
            let is_same =
                |it: &Check| (&it.cwd, &it.argv, &it.env) == (&check.cwd, &check.argv, &check.env);
            if !self.checks.iter().any(|(it, _)| is_same(it)) {
                self.checks.push((self.with_own_id(check.clone()), reason.clone()));
            }
        }
        self.left_behind.extend(left_behind.iter().cloned());
    }

    /// A command that is there already, here or further up or in another form, is not offered.
    pub(super) fn offer(&mut self, (check, reason): (Check, String)) {
        let is_same = |(it, why): &(Check, String)| {
            it.cwd == check.cwd && (it.argv == check.argv || *why == reason)
        };
        let is_above =
            |(it, _): &(Check, String)| it.argv == check.argv && check.cwd.is_within(&it.cwd);
        if !self.checks.iter().any(is_same) && !self.offers.iter().any(is_above) {
            self.offers.push((self.with_own_id(check), reason));
        }
    }

    fn with_own_id(&self, check: Check) -> Check {
        let is_free =
            |id: &String| self.checks.iter().chain(&self.offers).all(|(it, _)| it.id != *id);
        let numbered = (2..).map(|number| format!("{}-{number}", check.id));
        let id = [check.id.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        Check { id, ..check }
    }
}
