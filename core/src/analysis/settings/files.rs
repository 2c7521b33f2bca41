//! Changed files of settings, taken by themselves.

use super::compare::Comparison;
use super::{Alteration, Impact};
use crate::engine::runner::{RunnerFile, RunnerRegistry};
use crate::engine::settings::{Project, Source, Tree, Unreadable};
use crate::engine::{ChangeKind, ChangedFile, Role, Side};
use crate::prelude::*;

/// Compares the settings of the changed files, but for those that were `compared` with a command.
pub(super) fn alterations(
    project: &Project,
    registry: &RunnerRegistry,
    compared: &BTreeSet<Source>,
) -> Vec<Alteration> {
    let files = project.change.with_role(Role::Runner);
    let sources: BTreeSet<_> = files.flat_map(|file| registry.sources(&file.path)).collect();
    let mut sources: Vec<_> = sources.difference(compared).collect();
    sources.sort_by_key(|source| registry.dialects().position(|dialect| dialect == source.dialect));
    sources.into_iter().flat_map(|source| compare(project, registry, source)).collect()
}

fn compare(project: &Project, registry: &RunnerRegistry, source: &Source) -> Vec<Alteration> {
    let change = project.change;
    // A file that must be asked for by name counts where a command starts or stops asking.
    let named =
        source.named.as_ref().filter(|path| registry.file(path) == Some(RunnerFile::NamedSettings));
    if named
        .and_then(|path| change.file(path))
        .is_some_and(|file| file.kind != ChangeKind::Modified)
    {
        return Vec::new();
    }
    let unreadable = |side, Unreadable { path, cause }| {
        let impact = Impact::Unreadable { side, cause };
        Vec::from_iter(change.file(&path).map(|_| Alteration::of_file(impact, &path)))
    };
    let found = match Tree::both(change).map(|tree| source.read(tree)) {
        [Ok(before), Ok(after)] => {
            let files = source.files();
            let comparison = Comparison::new(project, &source.folder, [&before, &after], &[]);
            comparison.alterations(&files.iter().collect::<Vec<_>>())
        }
        [Ok(_), Err(error)] => unreadable(Side::After, error),
        [Err(error), _] => unreadable(Side::Before, error),
    };
    // Asking lists the whole project, so it is left for last.
    if found.is_empty() || project.has_baseline_code_in(&source.folder) {
        found
    } else {
        Vec::new()
    }
}

/// The files that change a run by being there, whatever they say.
pub(super) fn stand_ins(project: &Project, registry: &RunnerRegistry) -> Vec<Alteration> {
    let alteration = |file: &ChangedFile| {
        let (kind, what) =
            registry.runners().find_map(|runner| (runner.stand_in)(project, file))?;
        Some(Alteration::of_file(Impact::Sign(kind, what.into()), &file.path))
    };
    project.change.files.iter().filter_map(alteration).collect()
}
