//! Projects whose build tool runs their tests: cargo, go, Maven, Gradle and make.

use super::{Folder, Found, report};
use crate::document::policy::{Check, Report, ReportFormat};

pub(super) fn cargo(folder: &Folder, found: &mut Found) {
    let Some(text) = folder.text("Cargo.toml") else { return };
    let manifest: toml::Table = text.parse().unwrap_or_default();
    let mut check = folder.check("cargo", &["cargo", "test"]);
    if manifest.get("workspace").is_some_and(|table| table.get("default-members").is_none()) {
        check.argv.push("--workspace".into());
    }
    found.add(Check { report: report(ReportFormat::Libtest), ..check }, "there is a Cargo.toml");
    found.leaves(folder, &["target"]);
    let ignored = folder.text(".gitignore").is_some_and(|text| text.contains("Cargo.lock"));
    if !folder.has("Cargo.lock") && !ignored {
        found.leaves(folder, &["Cargo.lock"]);
    }
}

pub(super) fn go(folder: &Folder, found: &mut Found) {
    // Without `-count`, go may repeat an earlier result, judging data files by their times.
    let mut check = folder.check("go", &["go", "test", "-json", "-count=1"]);
    let reason = if let Some(workspace) = folder.text("go.work") {
        let module = |line: &str| {
            let mut words = line.split([' ', '\t', '(', ')', '"']).filter(|word| !word.is_empty());
            let path = words.find(|&word| word != "use").filter(|word| word.starts_with('.'))?;
            (!path.starts_with("..")).then(|| format!("{}/...", path.trim_end_matches('/')))
        };
        check.argv.extend(workspace.lines().filter_map(module));
        "there is a go.work"
    } else if folder.has("go.mod") {
        check.argv.push("./...".into());
        "there is a go.mod"
    } else {
        return;
    };
    found.add(Check { report: report(ReportFormat::GoTestJson), ..check }, reason);
}

pub(super) fn maven_or_gradle(folder: &Folder, found: &mut Found) {
    let junit =
        |pattern| Some(Report { format: ReportFormat::Junit, path: Some(folder.pattern(pattern)) });
    let gradle = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
    if folder.has("pom.xml") {
        let program = if folder.has("mvnw") { "./mvnw" } else { "mvn" };
        let check = folder.check("maven", &[program, "--batch-mode", "test"]);
        let report = junit("**/target/surefire-reports/TEST-*.xml");
        found.add(Check { report, ..check }, "there is a pom.xml");
        found.leaves(folder, &["target", "*/target"]);
    } else if let Some(file) = gradle.iter().find(|name| folder.has(name)) {
        let program = if folder.has("gradlew") { "./gradlew" } else { "gradle" };
        // Gradle runs no test, and writes no report, for a task that it thinks is up to date.
        let argv = [program, "--no-daemon", "--no-build-cache", "cleanTest", "test"];
        let report = junit("**/build/test-results/**/TEST-*.xml");
        found.add(Check { report, ..folder.check("gradle", &argv) }, &format!("there is a {file}"));
        found.leaves(folder, &["build", "*/build", ".gradle"]);
    }
}

pub(super) fn make(folder: &Folder, found: &mut Found) {
    let names_test = |line: &str| {
        line.split_once(':').is_some_and(|(targets, rest)| {
            let is_rule = !line.starts_with(['\t', '#']) && !rest.starts_with('=');
            is_rule
                && !targets.contains('=')
                && targets.split_whitespace().any(|name| name == "test")
        })
    };
    let makefile =
        ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| folder.has(name));
    if makefile.and_then(|name| folder.text(name)).is_some_and(|text| text.lines().any(names_test))
    {
        found.add(folder.check("make", &["make", "test"]), "the Makefile has a `test` target");
    }
}
