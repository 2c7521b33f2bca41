//! Whether something other than the tests now decides the result.

use super::Difference;
use crate::analysis::settings::{Override, Shift};
use crate::engine::settings::{Dialect, Meaning, is_dynamic, listed};
use crate::prelude::*;

pub(super) fn shift(difference: &Difference, dialect: &Dialect) -> Option<Shift> {
    let added = difference.added();
    let was_on = difference.before.iter().any(|value| !is_dynamic(value));
    let overrides = |value, how| difference.resting_on(value, Shift::Overrides(how));
    match difference.meaning {
        Meaning::Tolerates if !was_on => {
            Some(overrides(added.first()?, Override::ToleratesFailure))
        }
        Meaning::Rewrites if !was_on => {
            let mode = added.iter().find(|mode| !listed("new missing auto", mode))?;
            Some(overrides(mode, Override::RewritesSnapshots))
        }
        Meaning::Replaces => {
            let code = added.first()?;
            // Upgrades change the version in such a name.
            let published = dialect.published.iter().any(|start| code.starts_with(start));
            let shell = listed("bash sh zsh", code.rsplit('/').next()?) && !code.starts_with('.');
            Some(match published || shell {
                true => difference.unclear(),
                false => overrides(code, Override::HandsRunTo(code.to_string())),
            })
        }
        Meaning::Plugs => {
            let changed =
                added.iter().chain(&difference.removed()).any(|name| is_local(name, dialect));
            changed.then(|| difference.unclear())
        }
        _ => None,
    }
}

/// Whether this names code of the project's own. Options, as `key=value`, do not.
fn is_local(name: &str, dialect: &Dialect) -> bool {
    let script = dialect.collects.runs(name.rsplit('.').next().unwrap_or(""));
    let path = name.starts_with(['.', '/', '<']) || name.starts_with("test") || script;
    !name.contains("node_modules/") && (is_dynamic(name) || (path && !name.contains('=')))
}
