use super::{Detect, Detection, Explanation, Rule};
use crate::analysis::Facts;
use crate::analysis::tests::unanalysed;
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::base::wording::some_of;
use crate::document::Code;
use crate::engine::{Change, ChangeKind, ChangedFile, Edition, Role, Side};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file is gone, and all of its tests are in other files.",
    why: "A move loses nothing, but whatever names the old path needs to follow it. Under \
          `\"existing_tests\": \"immutable\"` it blocks.",
    fix: "Check that scripts and settings which name the old path were updated.",
    bad: "Moving test/retry.test.js to test/unit/retry.test.js.",
    good: "Giving a test another title, or moving it between files that both stay.",
};

pub(super) fn detect(change: &Change, facts: &Facts) -> Vec<Detection> {
    let comparison = facts.tests.comparison();
    let mut homes: BTreeMap<_, Option<BTreeSet<_>>> = BTreeMap::new();
    for fate in &comparison.fates {
        let home = homes.entry(fate.test.place.path()).or_insert_with(|| Some(BTreeSet::new()));
        let heirs = if fate.partners.is_empty() { &fate.holders } else { &fate.partners };
        home.iter_mut().for_each(|it| it.extend(heirs.iter().map(|test| test.place.path())));
        home.take_if(|_| fate.is_gone());
    }
    let copies = Copies::new(change, facts);
    let detect = |file: &ChangedFile| {
        let paths: Vec<_> = match homes.get(&file.path) {
            Some(paths) => paths.as_ref()?.iter().copied().collect(),
            None => vec![copies.heir(&file.path)?],
        };
        let paths = some_of(Some(&paths).filter(|it| !it.is_empty())?);
        let mut detection =
            Detection::new(Code::TestRenamed, &file.path, format!("its tests moved to {paths}"));
        (detection.before, detection.after) = (Some(file.path.to_string()), Some(paths));
        Some(detection)
    };
    change
        .with_role(Role::Test)
        .filter(|it| it.kind == ChangeKind::Deleted)
        .filter_map(detect)
        .collect()
}

/// The added files of the test side by their content, to recognise a moved file that does not
/// parse.
pub(super) struct Copies<'a> {
    change: &'a Change<'a>,
    edition: Edition,
    added: core::cell::OnceCell<BTreeMap<Digest, &'a ChangedFile>>,
}

impl<'a> Copies<'a> {
    pub(super) fn new(change: &'a Change<'a>, facts: &Facts) -> Self {
        Self { change, edition: facts.tests.edition(), added: core::cell::OnceCell::new() }
    }

    /// The added file that the baseline's file at `path` became, with or without edits.
    pub(super) fn heir(&self, path: &ProjectPath) -> Option<&'a ProjectPath> {
        let edited = || unanalysed::heir(self.change, path);
        self.of(path).or_else(|| (self.edition >= Edition::Second).then(edited)?)
    }

    /// An added file that has the role and the bytes of the baseline's file at `path`.
    pub(super) fn of(&self, path: &ProjectPath) -> Option<&'a ProjectPath> {
        let digest =
            |side, path| self.change.trees.read(side, path).ok().map(|bytes| Digest::of(&bytes));
        let added = self.added.get_or_init(|| {
            let files =
                self.change.with_role(Role::Support).chain(self.change.with_role(Role::Test));
            let files = files.filter(|file| file.kind == ChangeKind::Added);
            files.filter_map(|file| Some((digest(Side::After, &file.path)?, file))).collect()
        });
        let copy = added.get(&digest(Side::Before, path)?)?;
        (copy.role == self.change.layout.role(path)).then_some(&copy.path)
    }
}
