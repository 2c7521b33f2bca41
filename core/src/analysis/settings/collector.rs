//! Which test files a runner collects under a set of settings.

use super::patterns::{Patterns, Syntax};
use super::setting::{Meaning, Settings};
use super::vocabulary::Tool;
use crate::prelude::*;

/// A pattern that is not understood rules nothing out.
pub(super) struct Collector {
    required: Vec<Patterns>,
    excluded: Vec<Patterns>,
}

impl Collector {
    pub(super) fn new(settings: &Settings) -> Self {
        let mut collector = Self { required: Vec::new(), excluded: Vec::new() };
        let mut names_files = false;
        for setting in settings.iter() {
            match setting.meaning {
                Meaning::Selects(syntax) => {
                    names_files |= setting.values.iter().any(|value| value.contains(['.', '*']))
                        || settings.tool.default_patterns().len() == 1;
                    collector.required.extend(Patterns::new(syntax, &setting.values));
                }
                Meaning::Excludes(syntax) => {
                    let each = setting.values.iter().filter(|value| !value.starts_with('!'));
                    collector.excluded.extend(each.filter_map(|one| Patterns::new(syntax, &[one])));
                }
                _ => {}
            }
        }
        if !names_files {
            collector
                .required
                .extend(Patterns::new(Syntax::Path, settings.tool.default_patterns()));
        }
        let has_spec =
            settings.iter().any(|setting| matches!(setting.meaning, Meaning::Selects(_)));
        if settings.tool == Tool::Mocha
            && !has_spec
            && settings.with_meaning(Meaning::Widens).is_none()
        {
            collector.required.extend(Patterns::new(Syntax::Path, &["test/*.*"]));
        }
        collector
    }

    pub(super) fn collects(&self, path: &str) -> bool {
        self.required.iter().all(|patterns| patterns.matches(path))
            && !self.excluded.iter().any(|patterns| patterns.matches(path))
    }
}
