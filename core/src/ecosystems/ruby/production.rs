//! What Ruby code can do to notice or to get round its tests.

use super::Ruby;
use crate::engine::Name;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::settings::listed;
use crate::engine::syntax::Node;
use crate::prelude::*;

/// The libraries that come with Ruby, that a file can hide, and that decide a test's outcome.
const STANDARD: &str = "bigdecimal date time json securerandom set digest minitest rspec";

impl Production for Ruby {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "RSpec Minitest MiniTest Test.Unit",
            runner_marks: "rspec minitest _spec.rb _test.rb spec/ spec_helper test_helper",
            debug_flags: "",
            probes: &[
                (Probe::Variables, "ENV Rails.env"),
                (Probe::Modules, "$LOADED_FEATURES $\" const_defined? loaded_specs each_object"),
                (Probe::Arguments, "ARGV $0 $PROGRAM_NAME $*"),
                (Probe::Stack, "caller caller_locations backtrace backtrace_locations"),
            ],
            file_readers: "read readlines foreach open binread glob load_file exist? children",
            embedding: None,
            test_resources: None,
            comparisons: &[("==", "true"), ("eql?", "true"), ("!=", "false"), ("<=>", "0")],
            instruments: "Time Date Random Math Kernel RSpec Minitest",
            open_classes: "Integer Float Numeric BigDecimal String Symbol Array Hash Object",
            globals: "",
            module_table: None,
            fakers: "timecop webmock rspec/mocks minitest/mock mocha",
            local_dependency: Some(("Gemfile", &["path:", ":path"])),
            arm_label: None,
        }
    }

    fn build(&self, _: &Node) -> Build {
        Build::Every
    }

    /// `lib` comes before the gems on the load path.
    fn shadowed_module(&self, file: &Resolver) -> Option<String> {
        let (module, folder) = (Name::of(file.path).stem, file.path.parent());
        let gemfile = || file.read(&folder.parent().join("Gemfile")).unwrap_or_default();
        let asks_for_it = |line: &str| {
            line.trim_start().starts_with("gem ") && line.split(['"', '\'']).nth(1) == Some(module)
        };
        let is_shadowed = folder.name() == b"lib"
            && (listed(STANDARD, module) || gemfile().lines().any(asks_for_it));
        is_shadowed.then(|| module.into())
    }
}
