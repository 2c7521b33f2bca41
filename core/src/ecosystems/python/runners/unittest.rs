//! unittest, from Python's own library.

use super::canary;
use super::interpreter::is_python;
use super::project::{self, Signs};
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{CommandLine, Program, Purpose, Step};
use crate::engine::runner::{
    FileName, Folder, Proposed, Quirks, Request, Runner, RunnerFile, reporting,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    ARGUMENTS, Collects, Dialect, Options, Settings, Syntax, Table, options,
};
use crate::prelude::*;

/// `python -m unittest`, which writes no report.
pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("unittest").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    ..Runner::named("unittest")
};

/// The same under [`SCRIPT`], as `ah init` proposes it.
pub(super) static WITH_REPORT: Runner = Runner {
    recognises: recognises_script,
    propose,
    select: Some(select),
    selects_cheaply: true,
    canary: canary::for_unittest,
    quirks: Quirks { unexpected_pass: &["Unexpected success"], ..Quirks::NONE },
    ..Runner::named("unittest")
};

/// Runs unittest, and writes TAP to its first argument. A test fails with any of its subtests, and
/// is not skipped with one.
const SCRIPT: &str = "\
import os, sys, unittest
sys.path[0] = os.getcwd()
tap = open(sys.argv.pop(1), 'w', encoding='utf-8')
class Result(unittest.TextTestResult):
    ran = []
    def startTest(self, test):
        self.ran.append(test.id())
        super().startTest(test)
    def stopTestRun(self):
        name = lambda test: getattr(test, 'test_case', test).id()
        fixed = {name(test) for test in self.unexpectedSuccesses}
        failed = {name(test) for test, _ in self.failures + self.errors} | fixed
        skipped = {test.id() for test, _ in self.skipped if name(test) == test.id()}
        skipped = (skipped | {name(test) for test, _ in self.expectedFailures}) - failed
        said = lambda trace: ' '.join([line for line in trace.splitlines()[1:] if line[:1].strip()][:9])
        messages = {name(test): said(trace) for test, trace in self.failures + self.errors}
        tests = sorted({*self.ran, *failed, *skipped})
        for test in tests:
            print('not ok -' if test in failed else 'ok -', test, '# SKIP' * (test in skipped), file=tap)
            if test in messages: print('  ---\\n  error:', ascii(messages[test])[1:-1], '\\n  ...', file=tap)
            if test in fixed: print('  ---\\n  error: Unexpected success\\n  ...', file=tap)
        print(f'1..{len(tests)}', file=tap, flush=True)
unittest.TextTestRunner.resultclass = Result
unittest.main(None)";

static SETTINGS: Dialect = Dialect {
    options: Options { record_option, ..Options::USUAL },
    collects: Collects::new("py", &["**/test*.py"]),
    ..Dialect::new("unittest", &[VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "start-directory|s|@"),
    (Selects(Syntax::Name), "pattern|p"),
    (Filter, "k"),
    (Skips, "help|h"),
    (Harmless, "v verbose q quiet b buffer f failfast c catch locals durations="),
    (Harmless, "t= top-level-directory="),
];

fn owns(file: &FileName) -> Option<RunnerFile> {
    let is_on_top = matches!(
        (file.above, file.parent, file.whole),
        (_, b"", "unittest.py") | (b"", b"unittest", "__init__.py" | "__main__.py")
    );
    is_on_top.then_some(RunnerFile::StandIn)
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        ARGUMENTS if value == "discover" => {}
        ARGUMENTS if !value.contains('/') && !value.ends_with(".py") => {
            let module = value.replace('.', "/");
            settings.set(name, vec![format!("{module}?(.py)")]);
        }
        _ => options::record_option(name, value, settings),
    }
}

/// Inspection does not read its arguments, since they start with the path of the report.
fn recognises_script(line: CommandLine) -> Option<Program> {
    // A policy keeps the version of the script that it was written with. All start alike.
    let (start, _) = SCRIPT.split_once("def stopTestRun")?;
    let at = is_python(line)
        .then(|| line.arguments.iter().position(|word| word.starts_with(start)))??;
    let arguments = line.arguments.get(at + 1..)?;
    Some(Program::Runner { runner: &WITH_REPORT, purpose: Purpose::Unknown, arguments })
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    let tests = match project::signs(folder) {
        Some(Signs::Tests(tests)) if project::uses_only_unittest(&tests) => tests,
        _ => return,
    };
    let start = String::from_utf8_lossy(tests.path.below(&folder.path).unwrap_or_default());
    let mut arguments = vec!["-c", SCRIPT, "{report}", "discover"];
    // Discovery enters only packages.
    if !start.is_empty() && !tests.has("__init__.py") {
        arguments.extend(["-s", &start]);
    }
    if tests.names.iter().any(|name| name.ends_with("_test.py")) {
        arguments.extend(["-p", "*test*.py"]);
    }
    let check = reporting(ReportFormat::Tap, folder.check("unittest", &arguments));
    project::propose(folder, check, "the tests use unittest, and nothing names pytest", proposed);
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["-f", "--failfast"]);
    request.selection.names.iter().for_each(|name| arguments.append(&["-k", name]));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_with_another_version_of_the_script_keeps_its_runner() {
        let is_recognised = |script: &str| {
            let arguments = ["-c", script, "{report}"].map(String::from);
            recognises_script(CommandLine::new("python3", &arguments)).is_some()
        };
        assert!(is_recognised(&SCRIPT.replace("fixed", "unexpected")));
        assert!(!is_recognised("import unittest; unittest.main()"));
    }
}
