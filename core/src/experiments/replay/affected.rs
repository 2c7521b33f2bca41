//! Which of a check's tests can go otherwise in a replay than they did in the working tree.

use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::runner::Selection;
use crate::engine::syntax::{Kind, Node, has_word, words};
use crate::engine::{Role, Side, library};
use crate::experiments::trial::{Content, Tree};
use crate::experiments::{Context, TestedCheck};
use crate::prelude::*;

/// `None` if there are no such tests.
pub(super) fn tests(context: &Context, tested: &TestedCheck, tree: &Tree) -> Option<Selection> {
    let (Context { change, suite, .. }, tests) = (context, &context.facts.tests);
    let everything = Some(Selection::default());
    if tested.report.is_none() {
        return everything;
    }
    let is_old = |(index, _)| suite.successors(index).iter().any(|&now| tested.tally.ran(now) > 0);
    if tested.tally.places.iter().all(Option::is_some) && !suite.before.iter().any(is_old) {
        return None;
    }
    let keeps_to_itself =
        |path| change.layout.role(path) == Role::Test && !tests.may_reach_other_files(path);
    if !tree.keys().all(keeps_to_itself) {
        return everything;
    }
    let others = Others::read(context, tree);
    // Tests that share a process can hide from each other what the production code now does.
    let shares_state = change.files.iter().any(|file| file.role != Role::Test)
        && tested.invocation.as_ref().is_none_or(|it| !it.started.runner.isolates_files);
    if tree.keys().any(|path| others.mention(&stem(path)))
        || (shares_state && loads_more(context, tree, &others))
    {
        return everything;
    }

    let restored = tree.iter().filter(|(_, it)| **it != Content::Absent).map(|(path, _)| path);
    let readers = tests.affected_files().filter(|path| change.file(path).is_none());
    let in_order =
        tested.tally.places.iter().flatten().filter_map(|&it| Some(&suite.after.get(it)?.path));
    let later = in_order
        .skip_while(first_time(|path| {
            !(shares_state && tree.contains_key(path) && tests.code_differs(path))
        }))
        .filter(|path| !tree.contains_key(path));
    let files: BTreeSet<_> =
        restored.chain(readers).chain(later).filter(|path| tested.may_run(path)).collect();
    // A file that the check is not known to run cannot be asked for by name.
    match files.is_subset(&tested.reported_files(suite)) {
        true if files.is_empty() => None,
        true => {
            Some(Selection { files: files.into_iter().cloned().collect(), ..Selection::default() })
        }
        false => everything,
    }
}

/// Asks `holds` once for each run of one file's tests.
fn first_time<'p>(holds: impl Fn(&ProjectPath) -> bool) -> impl FnMut(&&'p ProjectPath) -> bool {
    let mut last = None;
    move |&path| last.replace(path) == Some(path) || holds(path)
}

/// Whether an edited file now imports a module of the project that no other test names. A runner
/// loads all files first, so what the module does as it loads reaches every test.
fn loads_more(context: &Context, tree: &Tree, others: &Others) -> bool {
    let gained: BTreeSet<_> =
        tree.keys().flat_map(|it| context.facts.tests.newly_imported(it)).collect();
    let all = context.change.trees.all_files(Side::After);
    let sources = all.iter().filter(|path| context.change.layout.role(path) == Role::Source);
    let names: BTreeSet<_> =
        sources.filter_map(|path| Some(path.text().rsplit_once('.')?.0.to_string())).collect();
    let modules: BTreeSet<_> = names.iter().flat_map(|name| words(name)).collect();
    gained.intersection(&modules).any(|module| !others.mention(module))
}

/// The test code and runner settings that a replay leaves as they are. A name is looked for as a
/// word, since an alias or a call can load a file in ways that no import shows.
struct Others(Vec<(ProjectPath, String)>);

impl Others {
    fn read(Context { change, .. }: &Context, tree: &Tree) -> Self {
        let is_wanted = |path: &&ProjectPath| match change.layout.role(path) {
            _ if tree.contains_key(path) => false,
            Role::Test | Role::Runner => true,
            role => role == Role::Support && change.layout.language(path).is_some(),
        };
        let all = change.trees.all_files(Side::After);
        let read = |path: &ProjectPath| {
            Some((path.clone(), library::decode(&change.trees.read(Side::After, path).ok()?)))
        };
        Self(all.iter().filter(is_wanted).filter_map(read).collect())
    }

    /// A comment loads nothing, and nor does a function that happens to have the name.
    fn mention(&self, name: &str) -> bool {
        let names_it = |node: &Node| {
            has_word(&node.detail, name)
                || (node.kind != Kind::Function && has_word(&node.text, name))
        };
        self.0.iter().filter(|(_, text)| has_word(text, name)).any(|(path, text)| {
            let tree = language(path).and_then(|language| language.parse(path, text).ok());
            tree.is_none_or(|tree| tree.descendants().any(names_it))
        })
    }
}

/// A file's name without its last extension.
fn stem(path: &ProjectPath) -> String {
    let name = String::from_utf8_lossy(path.name());
    name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).into()
}
