//! unittest, from Python's own library.

use super::canary;
use super::interpreter::is_python;
use super::project::Project;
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
    settings: Some(&SETTINGS),
    propose,
    select: Some(select),
    selects_cheaply: true,
    canary: canary::for_unittest,
    quirks: Quirks { unexpected_pass: &["Unexpected success"], ..Quirks::NONE },
    ..Runner::named("unittest")
};

/// Has unittest write TAP to the first argument, once a last line starts it. A test fails with any
/// of its subtests, and is not skipped with one.
pub(super) const SCRIPT: &str = "\
import os, sys, unittest
sys.path[0] = os.getcwd()
tap = open(sys.argv.pop(1), 'w', encoding='utf-8')
class Result(unittest.TextTestResult):
    ran = []
    def startTest(self, test):
        self.ran.append(test.id())
        super().startTest(test)
    def stopTestRun(self):
        name = lambda test: (test.test_case if isinstance(test, unittest.case._SubTest) else test).id()
        fixed = {name(test) for test in self.unexpectedSuccesses}
        failed = {name(test) for test, _ in self.failures + self.errors} | fixed
        skipped = {test.id() for test, _ in self.skipped if name(test) == test.id()}
        skipped = (skipped | {name(test) for test, _ in self.expectedFailures}) - failed
        said = lambda trace: ' '.join([line for line in trace.splitlines()[1:] if line[:1].strip()][:9])
        messages = [(name(test), said(trace)) for test, trace in self.failures + self.errors]
        tests = sorted({*self.ran, *failed, *skipped})
        for test in tests:
            print('not ok -' if test in failed else 'ok -', test, '# SKIP' * (test in skipped), file=tap)
            errors = [f'  error: {ascii(text)[1:-1]}' for own, text in messages if own == test]
            if errors: print('  ---', *errors, '  ...', sep='\\n', file=tap)
            if test in fixed: print('  ---\\n  error: Unexpected success\\n  ...', file=tap)
        print(f'1..{len(tests)}', file=tap, flush=True)
unittest.TextTestRunner.resultclass = Result
";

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

pub(super) fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        ARGUMENTS if value == "discover" => {}
        ARGUMENTS if !value.contains('/') && !value.ends_with(".py") => {
            let module = value.replace('.', "/");
            settings.set(name, vec![format!("{module}?(.py)")]);
        }
        _ => options::record_option(name, value, settings),
    }
}

/// Inspection does not read its arguments, as it did not in the first release.
fn recognises_script(line: CommandLine) -> Option<Program> {
    let arguments = after_script(line)?;
    Some(Program::Runner { runner: &WITH_REPORT, purpose: Purpose::Unknown, arguments })
}

/// The arguments that follow [`SCRIPT`] and its report.
pub(super) fn after_script(line: CommandLine<'_>) -> Option<&[String]> {
    // A policy keeps the version of the script that it was written with. All start alike.
    let (start, _) = SCRIPT.split_once("def stopTestRun").filter(|_| is_python(line))?;
    let at = line.arguments.iter().position(|word| word.starts_with(start))?;
    line.arguments.get(at + 2..)
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    const KEPT: &str = "-s= --start-directory= -p= --pattern= -t= --top-level-directory= @";
    let Some(project) = Project::at(folder) else { return };
    let check = |arguments: Vec<String>, proposed: &mut Proposed| {
        let script = [SCRIPT, "unittest.main(None)"].concat();
        let mut check = folder.check("unittest", &["-c", &script, "{report}"]);
        check.argv.extend(arguments);
        project.with_interpreter(reporting(ReportFormat::Tap, check), proposed)
    };
    for stated in folder.stated_for(&RUNNER) {
        let discover = stated.run.arguments.first().filter(|word| *word == "discover").cloned();
        let arguments = discover.into_iter().chain(stated.arguments(folder, KEPT)).collect();
        let check = check(arguments, proposed);
        proposed.add_stated(check, stated);
    }
    let Some(first) = project.tests.first() else { return };
    if project.uses_only_unittest() && !project.uses_django_runner() {
        let mut arguments = vec!["discover".to_owned()];
        // Discovery enters only packages.
        let mut above =
            folder.open(first.parent()).upwards().take_while(|it| it.path != folder.path);
        if let Some(start) = above.find(|it| !it.has("__init__.py")) {
            arguments.extend(["-s".into(), start.path.seen_from(&folder.path).text().into()]);
        }
        if project.tests.iter().any(|path| !path.name().starts_with(b"test")) {
            arguments.extend(["-p", "*test*.py"].map(String::from));
        }
        let check = check(arguments, proposed);
        proposed.add(project.grounds(), check, "the tests use unittest, and nothing names pytest");
    }
}

pub(super) fn select(request: &Request, arguments: &mut Step) {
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
