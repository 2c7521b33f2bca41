//! What a folder shows of how its Ruby is tested.

use crate::document::policy::Check;
use crate::engine::runner::{Folder, Proposed};
use crate::prelude::*;

/// How many of a folder's files are read to tell its library.
const SAMPLE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Library {
    RSpec,
    Minitest,
    TestUnit,
}

/// The library of the tests in the folder `name`. `None` if it has none in Ruby.
pub(super) fn library(project: &Folder, name: &str) -> Option<Library> {
    let is_project =
        project.path.is_root() || project.first_of("Gemfile Rakefile .rspec").is_some();
    if !is_project || (!name.is_empty() && !project.has(name)) {
        return None;
    }
    let top = project.enter(name);
    let is_wanted = |file: &&String| {
        let has =
            |word| file.ends_with(&format!("_{word}.rb")) || file.starts_with(&format!("{word}_"));
        file.ends_with(".rb") && (has("spec") || has("test") || *file == "helper.rb")
    };
    let sample = |folder: &Folder| -> String {
        let (helpers, tests): (Vec<_>, Vec<_>) =
            folder.names.iter().filter(is_wanted).partition(|file| file.contains("helper"));
        helpers.into_iter().chain(tests).take(SAMPLE).filter_map(|file| folder.text(file)).collect()
    };
    let mut text = sample(&top);
    if text.is_empty() && !name.is_empty() {
        let below = |folder: Folder| {
            [sample(&folder)]
                .into_iter()
                .chain(folder.subfolders().map(|it| sample(&it)))
                .find(|it| !it.is_empty())
        };
        text = top.subfolders().find_map(below)?;
    }
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    Some(match () {
        () if text.is_empty() => return None,
        () if says(&["RSpec."]) => Library::RSpec,
        () if says(&["minitest", "Minitest", "rails/test_help"]) => Library::Minitest,
        () if says(&["test/unit", "test-unit", "Test::Unit"]) => Library::TestUnit,
        () if name == "spec" || project.has(".rspec") => Library::RSpec,
        () if name.is_empty() => return None,
        () => Library::Minitest,
    })
}

/// `check`, under Bundler if the project has a Gemfile.
pub(super) fn bundled(folder: &Folder, mut check: Check, proposed: &mut Proposed) -> Check {
    if let Some(home) = folder.upwards().find(|it| it.has("Gemfile")) {
        check.argv.splice(..0, ["bundle", "exec"].map(String::from));
        // Bundler writes one as it starts.
        if !home.has("Gemfile.lock") {
            proposed.leaves(&home, &["Gemfile.lock"]);
        }
    }
    proposed.leaves(folder, &["coverage", ".rspec_status", "spec/examples.txt"]);
    check
}
