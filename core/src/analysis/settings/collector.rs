//! Which test files a runner collects under a set of settings.

use crate::engine::settings::{Collects, Meaning, Patterns, Settings, Syntax, patterns};
use crate::prelude::*;

/// A pattern that is not understood rules nothing out.
pub(super) struct Collector {
    required: Vec<Patterns>,
    excluded: Vec<Patterns>,
}

impl Collector {
    pub(super) fn new(settings: &Settings) -> Self {
        Self::under(&settings.dialect.collects, settings)
    }

    pub(super) fn under(collects: &Collects, settings: &Settings) -> Self {
        let mut collector = Self { required: Vec::new(), excluded: Vec::new() };
        let mut names_files = false;
        for setting in settings.iter() {
            match setting.meaning {
                Meaning::Selects(syntax) => {
                    let is_file = |value: &String| {
                        patterns::bare(value).trim_start_matches('.').contains(['.', '*'])
                    };
                    names_files |=
                        setting.values.iter().any(is_file) || collects.by_default.len() == 1;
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
            collector.required.extend(Patterns::new(Syntax::Path, collects.by_default));
        }
        let (setting, folders) = collects.passes_over;
        if !settings.by_name.contains_key(setting) {
            let selected = settings.iter().filter(|it| matches!(it.meaning, Meaning::Selects(_)));
            let asked_for: Vec<_> =
                selected.flat_map(|it| &it.values).flat_map(|it| it.split('/')).collect();
            let is_asked_for = |folder: &str| {
                let is_hidden = |name: &&str| name.starts_with('.') && !name.ends_with('.');
                asked_for.contains(&folder) || (folder == ".*" && asked_for.iter().any(is_hidden))
            };
            let unasked = folders.iter().filter(|folder| !is_asked_for(folder));
            let patterns = unasked.flat_map(|it| [format!("**/{it}/**"), format!("**/{it}")]);
            collector.excluded.extend(patterns.filter_map(|it| Patterns::new(Syntax::Path, &[it])));
        }
        let has_spec =
            settings.iter().any(|setting| matches!(setting.meaning, Meaning::Selects(_)));
        if !has_spec && settings.with_meaning(Meaning::Widens).is_none() {
            collector.required.extend(Patterns::new(Syntax::Path, collects.unless_widened));
        }
        collector
    }

    pub(super) fn collects(&self, path: &str) -> bool {
        self.required.iter().all(|patterns| patterns.matches(path))
            && !self.excluded.iter().any(|patterns| patterns.matches(path))
    }
}
