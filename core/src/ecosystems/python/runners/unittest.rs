//! unittest, from Python's own library.

use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::Program;
use crate::engine::runner::{FileName, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    ARGUMENTS, Collects, Dialect, Options, Settings, Syntax, Table, options,
};

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("unittest").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    ..Runner::named("unittest")
};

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
