//! What the test side's symbolic links lead to.

use super::baseline::Baseline;
use crate::base::path::ProjectPath;
use crate::engine::layout::{Use, Uses};
use crate::engine::{ChangeKind, Role};

/// A changed file gets the role that it has under a link's name. Tests also link to the production
/// code, so code does not become a helper that way.
pub(super) fn find(baseline: &Baseline) -> Uses {
    let change = baseline.change;
    let mut uses = Uses::new();
    for link in change.trees.links().iter().filter(|link| change.file(link).is_none()) {
        let Some(target) = link.parent().resolve(baseline.text(link)) else { continue };
        let old = change.files.iter().filter(|file| file.kind != ChangeKind::Added);
        for file in old.filter(|file| matches!(file.role, Role::Source | Role::Other)) {
            let Some(rest) = file.path.below(&target).filter(|_| !link.is_within(&target)) else {
                continue;
            };
            let alias: ProjectPath = link.join(rest);
            let role = match (change.layout.role(&alias), file.role) {
                (Role::Test, _) if rest.is_empty() => Role::Test,
                (Role::Snapshot, _) => Role::Snapshot,
                (Role::Support, Role::Other) => Role::Support,
                (Role::Runner, _) => Role::Support,
                _ => continue,
            };
            uses.insert(file.path.clone(), Use::as_a(role));
        }
    }
    uses
}
