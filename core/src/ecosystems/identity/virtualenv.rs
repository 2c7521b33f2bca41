//! The interpreter that a virtualenv was made from, whose standard library it runs.

use super::Trace;
use crate::base::machine_path::{ancestors, join, name};
use crate::ecosystems::scratch::VIRTUALENV_MARK;
use crate::execution::tool::Part;
use crate::prelude::*;

pub(super) fn follow(trace: &mut Trace, program: &str) {
    if !is_python(program) {
        return;
    }
    let mut places = ancestors(program).skip(1).take(2).map(|it| join(it, VIRTUALENV_MARK));
    let Some(settings) = places.find_map(|file| trace.setting(&file)) else { return };
    let value = |wanted: &str| {
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == wanted).map(|(_, value)| value.trim())
    };
    let named = ["base-executable", "executable"].into_iter().filter_map(value).map(String::from);
    let in_home = [name(program), "python3", "python"].map(|it| Some(join(value("home")?, it)));
    let mut bases = named.chain(in_home.into_iter().flatten()).filter(|it| it.starts_with('/'));
    match bases.find(|path| trace.machine.is_program(path)) {
        Some(base) => trace.starts(Part::BaseInterpreter, &base),
        None => trace.gap(format!("the base interpreter of {program}: it was not found")),
    }
}

pub(in crate::ecosystems) fn is_python(program: &str) -> bool {
    ["python", "pypy"].iter().any(|start| name(program).starts_with(start))
}

/// Where a path is too long for a `#!` line or has a space, installers write a script that is both
/// shell and Python, with `'''exec' "PATH" "$0" "$@"` as its second line.
pub(super) fn interpreter_behind_shell(head: &[u8]) -> Option<&str> {
    let line = str::from_utf8(head.split(|&byte| byte == b'\n').nth(1)?).ok()?;
    let (quoted, _) = line.strip_prefix("'''exec' ")?.split_once(" \"$0\"")?;
    Some(quoted.trim_matches(['"', '\'']))
}
