//! What Go code can do to notice or to get round its tests.

use super::Go;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Production for Go {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "testing.Testing",
            runner_marks: "test. .test _test testing. trunner go-build",
            debug_flags: "",
            probes: &[
                (Probe::Variables, "os.Getenv os.LookupEnv os.Environ"),
                (Probe::Modules, "ReadBuildInfo"),
                (Probe::Arguments, "os.Args os.Executable flag.Lookup CommandLine.Lookup"),
                (
                    Probe::Stack,
                    "runtime.Caller runtime.Callers runtime.Stack debug.Stack FuncForPC \
                     CallersFrames",
                ),
            ],
            file_readers: "ReadFile Open OpenFile ReadDir Glob WalkDir Walk ParseFile DirFS Stat",
            embedding: Some("//go:embed "),
            test_resources: None,
            comparisons: &[("Equal", "true"), ("Equals", "true"), ("Is", "true")],
            instruments: "",
            open_classes: "",
            globals: "",
            module_table: None,
            fakers: "bou.ke/monkey github.com/agiledragon/gomonkey",
            local_dependency: Some(("go.mod", &["=>"])),
            arm_label: None,
        }
    }

    fn build(&self, _: &Node) -> Build {
        Build::Every
    }

    /// An import names its module in full.
    fn shadowed_module(&self, _: &Resolver) -> Option<String> {
        None
    }
}
