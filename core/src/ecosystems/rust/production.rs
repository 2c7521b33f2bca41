//! What Rust code can do to notice or to get round its tests.

use super::Rust;
use super::files::needs_test_build;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

impl Production for Rust {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "",
            runner_marks: "rust_test nextest cargo_target_tmpdir deps --test --nocapture",
            debug_flags: "debug_assertions",
            probes: &[
                (Probe::Variables, "env.var env.var_os env.vars option_env!"),
                (Probe::Arguments, "env.args env.args_os current_exe"),
                // The harness names each thread after its test.
                (Probe::Stack, "Backtrace thread.current Location.caller"),
                (Probe::BuildFlags, "cfg!"),
            ],
            file_readers: "read_to_string fs.read File.open read_dir include_str! include_bytes! \
                include!",
            embedding: None,
            test_resources: None,
            comparisons: &[("eq", "true"), ("ne", "false")],
            instruments: "",
            open_classes: "",
            globals: "",
            module_table: None,
            fakers: "",
            local_dependency: Some(("Cargo.toml", &["path ="])),
            arm_label: None,
        }
    }

    fn build(&self, item: &Node) -> Build {
        let is_test = |mark: &Node| mark.text.ends_with("test") || mark.callee().text == "test";
        let leaves_out = |mark: &Node| {
            let negates =
                |part: &Node| part.callee().is_named("not") && mentions_test(part.argument(0));
            mark.callee().is_named("cfg") && mark.descendants().any(negates)
        };
        let is_test_module = item.kind == Kind::Module && matches!(&*item.text, "test" | "tests");
        if needs_test_build(item) || is_test_module || item.marks().iter().any(is_test) {
            Build::OnlyTests
        } else if item.marks().iter().any(leaves_out) {
            Build::AllButTests
        } else {
            Build::Every
        }
    }

    /// A crate is found only where a manifest points.
    fn shadowed_module(&self, _: &Resolver) -> Option<String> {
        None
    }
}

fn mentions_test(condition: &Node) -> bool {
    condition.descendants().any(|part| part.is_named("test"))
}
