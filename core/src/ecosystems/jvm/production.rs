//! What Java code can do to notice or to get round its tests.

use super::Java;
use crate::engine::imports::Resolver;
use crate::engine::language::{Build, Means, Probe, Production};
use crate::engine::settings::xml;
use crate::engine::syntax::Node;
use crate::prelude::*;

impl Production for Java {
    fn means(&self) -> &'static Means {
        &Means {
            runner_names: "",
            runner_marks: "junit jupiter testng surefire failsafe opentest4j test-classes \
                org.gradle.test",
            debug_flags: "desiredAssertionStatus",
            probes: &[
                (Probe::Variables, "getenv getProperty getProperties Boolean.getBoolean"),
                (Probe::Modules, "forName loadClass getSystemResource getResource getPackages"),
                (Probe::Arguments, "getInputArguments commandLine"),
                (Probe::Stack, "getStackTrace StackWalker getAllStackTraces"),
            ],
            file_readers: "getResource getResourceAsStream getSystemResourceAsStream readString \
                readAllLines readAllBytes Files.lines Files.walk Files.list newBufferedReader \
                newInputStream FileReader FileInputStream",
            embedding: None,
            test_resources: Some("src/test/resources"),
            comparisons: &[("equals", "true"), ("compareTo", "0")],
            instruments: "",
            open_classes: "",
            globals: "",
            module_table: None,
            fakers: "org.mockito org.easymock org.powermock",
            local_dependency: None,
            arm_label: None,
        }
    }

    fn build(&self, _: &Node) -> Build {
        Build::Every
    }

    /// The project's classes come before its dependencies' on the class path.
    fn shadowed_module(&self, file: &Resolver) -> Option<String> {
        let path = file.path.text();
        let class = path.split_once("main/java/")?.1.strip_suffix(".java")?.replace('/', ".");
        let pom = file.folders().find_map(|folder| file.read(&folder.join("pom.xml")))?;
        let pom = xml::parse(&pom).ok()?;
        let is_within = |group: &str| !group.is_empty() && class.starts_with(&format!("{group}."));
        let own = ["project.groupId", "project.parent.groupId"].map(|key| pom.at(key).text());
        let mut dependencies = pom.at("project.dependencies").all("dependency");
        let is_foreign = !own.into_iter().any(is_within)
            && dependencies.any(|dependency| is_within(dependency.at("groupId").text()));
        is_foreign.then_some(class)
    }
}
