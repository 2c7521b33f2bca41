//! What JavaScript code can do to notice or to get round its tests.

use super::JavaScript;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Production for JavaScript {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "__vitest_worker__ __vitest_index__ __vitest_environment__ typeof.jest \
                typeof.vi typeof.describe typeof.it typeof.expect typeof.beforeEach \
                globalThis.describe globalThis.it globalThis.expect global.describe global.it \
                _isMockFunction",
            runner_marks: "jest vitest mocha jasmine node:test node_test test_runner --test",
            debug_flags: "",
            probes: &[
                (Probe::Variables, "env"),
                (Probe::Modules, "require.cache require.main module.parent moduleLoadList"),
                (Probe::Arguments, "process.argv process.execArgv process.title"),
                (Probe::Stack, "stack captureStackTrace getCallSites"),
            ],
            file_readers: "readFile readFileSync readdir readdirSync createReadStream glob \
                globSync readTextFile readTextFileSync existsSync require",
            embedding: None,
            test_resources: None,
            comparisons: &[("equals", "true"), ("isEqual", "true"), ("asymmetricMatch", "true")],
            instruments: "Date Math performance setTimeout setInterval hrtime Object.is \
                JSON.stringify assert expect",
            open_classes: "",
            globals: "globalThis global window",
            module_table: Some("require.cache"),
            fakers: "sinon nock mockdate timekeeper @sinonjs/fake-timers proxyquire mock-require",
            local_dependency: Some(("package.json", &["file:", "link:"])),
            arm_label: None,
        }
    }

    fn build(&self, _: &Node) -> Build {
        Build::Every
    }

    /// A package is found only in `node_modules`, or where a manifest points.
    fn shadowed_module(&self, _: &Resolver) -> Option<String> {
        None
    }
}
