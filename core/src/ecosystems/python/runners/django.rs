//! Django's own runner, which is built on unittest.

use super::project::Project;
use super::{canary, unittest};
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{CommandLine, Program, Purpose};
use crate::engine::runner::{Folder, Grounds, Proposed, Runner, Stated, reporting};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Collects, Dialect, Options, Syntax, Table, listed};
use crate::prelude::*;

/// `manage.py test` under unittest's script, as `ah init` proposes it.
pub(super) static RUNNER: Runner = Runner {
    recognises,
    settings: Some(&SETTINGS),
    propose,
    select: Some(unittest::select),
    selects_cheaply: true,
    canary: canary::for_unittest,
    ..Runner::named("Django")
};

/// Ends the script. The argument after the report is `manage.py`, or `django` for the module.
const START: &str = "\
import runpy
del sys.argv[0]
if sys.argv[0] == 'django': runpy.run_module('django', run_name='__main__')
else:
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name='__main__')";

static SETTINGS: Dialect = Dialect {
    options: Options { record_option: unittest::record_option, ..Options::USUAL },
    collects: Collects::new("py", &["**/test*.py"]),
    ..Dialect::new("Django", &[VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "@"),
    (Selects(Syntax::Name), "pattern|p"),
    (Filter, "k tag exclude-tag"),
    (Replaces, "testrunner"),
    (Unknown, "settings= configuration= pythonpath="),
    (Harmless, "v= verbosity= parallel= noinput no-input keepdb failfast buffer b timing shuffle"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    match unittest::after_script(line)? {
        [_, command, arguments @ ..]
            if command == "test" && line.arguments.iter().any(|it| it.contains("runpy")) =>
        {
            Some(Program::Runner { runner: &RUNNER, purpose: Purpose::Unknown, arguments })
        }
        _ => None,
    }
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    const KEPT: &str = "--settings= --configuration= --pythonpath= --exclude-tag= --pattern= -p= \
        --top-level-directory= -t= --noinput --no-input @";
    let is_django = |it: &&Stated| {
        listed("manage.py django django-admin", it.program())
            && it.run.arguments.first().is_some_and(|word| word == "test")
            && !it.run.line.contains("--tag")
    };
    let Some(project) = Project::at(folder) else { return };
    let check = |program: &str, arguments: Vec<String>, proposed: &mut Proposed| {
        let script = [unittest::SCRIPT, START].concat();
        let mut check = folder.check("django", &["-c", &script, "{report}", program, "test"]);
        check.argv.extend(arguments);
        project.with_interpreter(reporting(ReportFormat::Tap, check), proposed)
    };
    for stated in folder.stated().filter(is_django) {
        let script = stated.run.harness.as_ref().map(|path| path.seen_from(&folder.path));
        let program = script.as_ref().map_or("django".into(), |path| path.text());
        let check = check(&program, stated.arguments_after(1, folder, KEPT), proposed);
        proposed.add_stated(check, stated);
    }
    if project.uses_django_runner() {
        let check = check("manage.py", Vec::from_iter(test_settings(folder)), proposed);
        proposed.add(Grounds::Usual, check, "there is a manage.py of Django's");
    }
}

/// The option that names the settings which a project keeps for its tests.
fn test_settings(folder: &Folder) -> Option<String> {
    const ENDS: &str = "settings/test settings/tests settings/testing test_settings settings_test";
    let places = [folder.clone()].into_iter().chain(folder.subfolders());
    let mut paths =
        places.flat_map(|it| ENDS.split(' ').map(move |end| it.path.join(format!("{end}.py"))));
    // A test of the settings may have such a name too.
    let found = paths.find(|path| folder.read(path).is_some_and(|it| !it.contains("def test")))?;
    let module = found.seen_from(&folder.path).text().trim_end_matches(".py").replace('/', ".");
    Some(format!("--settings={module}"))
}
