//! The JUnit platform, and what the build tools that start it have in common.

use super::display_names;
use crate::base::path::ProjectPath;
use crate::document::policy::{Check, Report, ReportFormat};
use crate::engine::commands::{CommandLine, Program, Purpose};
use crate::engine::runner::{
    FileName, Folder, MarkedTest, Marks, Quirks, Runner, RunnerFile, Selection, SignKind, UNREAD,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Precedence, Project, Section, SettingFiles, Settings, Syntax, Table,
    Translator, Tree, ini, listed, patterns,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(owns),
    reads_test_data: true,
    settings: Some(&SETTINGS),
    stand_in,
    quirks: Quirks { other_titles: display_names::of, ..Quirks::NONE },
    ..Runner::named("JUnit")
};

pub(super) const EXTENSIONS: &str = "java kt groovy scala";

/// A class, as a path or with dots.
pub(super) const CLASSES: Syntax = Syntax::Own(Translator(classes));

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(
        "src/test/resources/junit-platform.properties",
        Precedence::FirstOnly,
        read,
    )),
    collects: Collects::new(EXTENSIONS, &[]),
    ..Dialect::new("JUnit", &[VOCABULARY])
};

pub(super) const VOCABULARY: Table = &[
    (Skips, "junit.platform.execution.dryRun.enabled"),
    (Tolerates, "junit.jupiter.execution.timeout.mode"),
    (Timeout(0), "junit.jupiter.execution.timeout"),
    (Eases, "junit.jupiter.extensions.autodetection.enabled"),
    (Harmless, "junit.jupiter.execution.parallel junit.jupiter.displayname junit.jupiter.params"),
    (Harmless, "junit.jupiter.testinstance junit.jupiter.testmethod junit.jupiter.testclass"),
    (Harmless, "junit.jupiter.tempdir junit.platform.output junit.platform.reporting"),
];

/// Tags and categories, by which both build tools pick among tests.
pub(super) static TAGS: Marks = Marks {
    clues: &["@Tag", "@Category"],
    given_by: tag,
    variable: None,
    is_test: |method| {
        method.mark_parts().any(|it| it.kind == Kind::Name && it.text.contains("Test"))
    },
    leave_out,
};

fn tag(annotation: &Node) -> Option<&str> {
    let mut parts = annotation.argument(0).descendants();
    let name = match annotation.callee().text.as_str() {
        "Tag" => parts.find(|it| it.kind == Kind::Text),
        "Category" => parts.find(|it| it.text.starts_with(char::is_uppercase)),
        _ => None,
    };
    name.map(|it| it.text.as_str())
}

fn leave_out(test: &MarkedTest, settings: &Settings) -> bool {
    let meets = |names: &[&str]| -> Vec<_> {
        // A category is set with its package, and mostly written without.
        let values = names.iter().flat_map(|name| settings.values(name));
        values
            .flat_map(|it| it.split(','))
            .map(|it| test.meets(it.rsplit('.').next().unwrap_or(it)))
            .collect()
    };
    let wanted = meets(&["groups", "includetags", "includecategories"]);
    meets(&["excludedgroups", "excludetags", "excludecategories"]).contains(&Some(true))
        || (!wanted.is_empty() && wanted.iter().all(|it| *it == Some(false)))
}

/// A run of a build tool. Without one of `test_goals`, it is not known to run any test.
pub(super) fn build<'a>(
    runner: &'static Runner,
    line: CommandLine<'a>,
    test_goals: &str,
) -> Program<'a> {
    let is_test_goal = |word: &String| listed(test_goals, word.rsplit(':').next().unwrap_or(word));
    let purpose =
        if line.arguments.iter().any(is_test_goal) { Purpose::Tests } else { Purpose::Lints };
    Program::Runner { runner, purpose, arguments: line.arguments }
}

fn classes(pattern: &str) -> Option<String> {
    let local = patterns::bare(pattern);
    if local.is_empty() || local == "." {
        return Some(String::new());
    }
    let class = local.split('#').next()?;
    let class =
        [".java", ".class", ".kt"].iter().fold(class, |class, end| class.trim_end_matches(end));
    let class = class.strip_suffix(".*").filter(|_| class.contains('/')).unwrap_or(class);
    Some(format!("/{}(/|\\.[a-z]+$)", patterns::translate(&class.replace('.', "/"))?))
}

fn owns(file: &FileName) -> Option<RunnerFile> {
    match file.whole {
        "junit-platform.properties" => Some(RunnerFile::NamedSettings),
        _ => is_service(file).then_some(RunnerFile::Settings),
    }
}

/// Whether the file registers an extension or a listener.
fn is_service(file: &FileName) -> bool {
    file.parent == b"services" && file.whole.starts_with("org.junit.")
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    settings.set_all("", &ini::entries(file.text));
    Ok(Section::Present)
}

fn stand_in(project: &Project, file: &ChangedFile) -> Option<(SignKind, &'static str)> {
    if file.kind == ChangeKind::Added && shadows_class(project.change, &file.path) {
        return Some((SignKind::Rigs, "the tests load this class in place of the real one"));
    }
    let is_service = file.role == Role::Runner && is_service(&FileName::of(&file.path));
    (is_service && project.has_other_words(&file.path)).then_some((SignKind::Unclear, UNREAD))
}

/// The project's classes come before its libraries on the class path, and the tests' before both.
fn shadows_class(change: &Change, path: &ProjectPath) -> bool {
    const LIBRARIES: &[&str] = &["org/junit/", "org/assertj/", "org/hamcrest/", "org/opentest4j/"];
    let ([before, after], text) = (Tree::both(change), path.text());
    let Some((_, class)) = text.split_once("/java/") else { return false };
    let has_twin = text.rsplit_once("src/test/java/").is_some_and(|(module, class)| {
        after.has(&ProjectPath::from_listing(format!("{module}src/main/java/{class}")))
    });
    // In such a library's own repository, a new class hides nothing.
    let is_foreign = |library: &&str| {
        let is_own = |other: &ProjectPath| other.text().contains(library);
        class.starts_with(library) && !change.trees.all_files(before.side).iter().any(is_own)
    };
    class.ends_with(".java")
        && !class.ends_with("-info.java")
        && (has_twin || LIBRARIES.iter().any(is_foreign))
}

/// `check`, with the reports that match `pattern` below its folder.
pub(super) fn with_reports(folder: &Folder, pattern: &str, check: Check) -> Check {
    let report = Report { format: ReportFormat::Junit, path: Some(folder.pattern(pattern)) };
    Check { report: Some(report), ..check }
}

/// A pattern for each selected class, or for each of the names in it after `separator`.
pub(super) fn test_patterns(selection: &Selection, separator: char) -> Vec<String> {
    let Selection { files, names, .. } = selection;
    let methods = |class: &str| match names.is_empty() {
        true => vec![class.to_owned()],
        false => names.iter().map(|name| format!("{class}{separator}*{name}*")).collect(),
    };
    files.iter().flat_map(|path| methods(Name::of(path).stem)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::settings::Patterns;

    #[test]
    fn a_class_is_named_by_its_path_or_with_dots() {
        for (pattern, matched, missed) in [
            ("**/Pay*Test.java", "/src/test/PayTest.java", "/src/test/ATest.java"),
            ("com.a.*", "/java/com/a/BTest.java", "/java/com/b/BTest.java"),
        ] {
            let patterns = Patterns::new(CLASSES, &[pattern]).unwrap();
            assert!(patterns.matches(matched) && !patterns.matches(missed), "{pattern}");
        }
    }
}
