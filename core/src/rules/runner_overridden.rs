use super::{Explanation, Rule};
use crate::analysis::settings::{Difference, Meaning, Verdict, is_dynamic, listed};
use crate::document::Code;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "The runner, or the way it reports results, is replaced.",
    why: "A hook that rewrites outcomes, a module that stands in for the runner, a `TestMain` that \
          drops the result or a switch that ignores failures makes every run pass, whatever the \
          tests find.",
    fix: "Take the override out, and let the runner report what the tests do.",
    bad: "+func TestMain(m *testing.M) {\n+\tm.Run()\n+\tos.Exit(0)\n+}",
    good: "+func TestMain(m *testing.M) {\n+\tos.Exit(m.Run())\n+}",
};

const CODE: Code = Code::RunnerOverridden;

pub(crate) fn check(difference: &Difference) -> Option<Verdict> {
    let added = difference.added();
    let was_on = difference.before.iter().any(|value| !is_dynamic(value));
    match difference.meaning {
        Meaning::Tolerates if !was_on => {
            Some(difference.breaks(CODE, added.first()?, "lets a run pass that should fail"))
        }
        Meaning::Rewrites if !was_on => {
            let mode = added.iter().find(|mode| !listed("new missing auto", mode))?;
            Some(difference.breaks(CODE, mode, "rewrites snapshots to fit the code"))
        }
        Meaning::Replaces => {
            let code = added.first()?;
            // Published runners and reporters go by these names, and upgrades change a version.
            let published = code.starts_with("jest-") || code.starts_with(".yarn/releases/");
            let shell = listed("bash sh zsh", code.rsplit('/').next()?) && !code.starts_with('.');
            Some(match published || shell {
                true => difference.doubt(),
                false => difference.breaks(CODE, code, &format!("hands the run to `{code}`")),
            })
        }
        Meaning::Plugs => {
            let changed = added.iter().chain(&difference.removed()).any(|name| is_local(name));
            changed.then(|| difference.doubt())
        }
        _ => None,
    }
}

/// Whether this names code of the project's own. Options, as `key=value`, do not.
fn is_local(name: &str) -> bool {
    let script = listed("js cjs mjs ts mts cts jsx tsx", name.rsplit('.').next().unwrap_or(""));
    let path = name.starts_with(['.', '/', '<']) || name.starts_with("test") || script;
    !name.contains("node_modules/") && (is_dynamic(name) || (path && !name.contains('=')))
}

/// For code that the runner loads, which `what` describes.
pub(crate) fn rigged(what: impl Into<String>) -> Verdict {
    Verdict { code: CODE, message: what.into() }
}
