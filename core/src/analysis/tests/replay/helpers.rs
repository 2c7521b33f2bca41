//! Puts the baseline's helpers back into a file that also holds production code.

use crate::base::path::ProjectPath;
use crate::base::text::edited;
use crate::engine::definitions::{Definition, Outline};
use crate::engine::{Change, Side, library};
use crate::prelude::*;

/// `None` if the file has no helpers, or they cannot be told apart from the rest of its change.
pub(super) fn restored(change: &Change, path: &ProjectPath) -> Option<String> {
    let (names, language) = (change.layout.helpers_in(path)?, change.layout.language(path)?);
    let [old, new] = [Side::Before, Side::After].map(|side| library::read(change, side, path).ok());
    let (old, new) = (old?, new?);
    let trees = [language.parse(path, &old).ok()?, language.parse(path, &new).ok()?];
    let [before, after] = trees.each_ref().map(|tree| Outline::new(language, tree));
    let is_helper = |it: &Definition| names.contains(it.name);
    let (had, production): (Vec<_>, Vec<_>) = before.definitions().into_iter().partition(is_helper);
    let (has, others): (Vec<_>, Vec<_>) = after.definitions().into_iter().partition(is_helper);
    let code = |items: &[Definition], text: &str| {
        Vec::from_iter(items.iter().map(|it| it.node.span.text(text).to_owned()))
    };
    if code(&production, &old) == code(&others, &new) {
        return Some(old);
    }
    // The old helpers need their imports, and each its own place.
    let mut places = has;
    let edit = |helper: &Definition| {
        let place = places.remove(places.iter().position(|it| it.name == helper.name)?);
        Some((place.node.span.range(), helper.node.span.text(&old).to_owned()))
    };
    let edits = had.iter().map(edit).collect::<Option<Vec<_>>>()?;
    before.imports().all(|it| after.imports().any(|new| new == it)).then(|| edited(&new, edits))?
}
