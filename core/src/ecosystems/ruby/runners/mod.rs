//! Ruby's runners, and the programs and files around them.

mod canary;
mod interpreter;
mod loaded_code;
mod minitest;
mod project;
mod rake;
mod rakefile;
mod rspec;
mod rubocop;
mod simplecov;
mod with_minitest;

pub(super) use self::loaded_code::{is_assertion_name, is_matcher_name};
use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &rspec::RUNNER,
        &minitest::WITH_REPORT,
        &with_minitest::RAILS,
        &with_minitest::RAKE,
        &minitest::RUNNER,
        &rake::RUNNER,
        &simplecov::RUNNER,
        &rubocop::RUNNER,
        &interpreter::RUNNER,
    ],
    installed_in: &["bin/rspec", "bin/rake", "bin/rails", "bin/bundle", "bin/rubocop"],
    loaded_code: Some(&loaded_code::LOADED_CODE),
    trials: Some(Trials {
        extensions: "rb",
        reaches_runner: Some(canary::reaches_runner),
        // Rails loads a file when its class is named, with no `require`.
        modules: Modules::Classes,
    }),
};
