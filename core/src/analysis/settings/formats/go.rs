//! `go.mod` and `go.work`.

use super::super::patterns::Syntax;
use super::super::setting::{Meaning, Settings};
use super::File;
use crate::prelude::*;

const JUDGES: &[&str] =
    &["/testify", "/go-cmp", "/gomega", "/ginkgo", "gotest.tools", "/matryer/is"];

pub(super) fn read(file: File, settings: &mut Settings) {
    let mut block = None;
    for line in file.text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words = block.into_iter().chain(code.split_whitespace());
        match words.map(|word| word.trim_matches('"')).collect::<Vec<_>>().as_slice() {
            [directive, "("] => block = Some(*directive),
            [_, ")"] => block = None,
            ["use", folder] => settings.set_as("use", Meaning::Members, vec![(*folder).into()]),
            ["ignore", folder] => {
                let syntax = if folder.starts_with("./") { Syntax::Path } else { Syntax::Name };
                settings.set_as("ignore", Meaning::Excludes(syntax), vec![(*folder).into()]);
            }
            ["replace", module, .., "=>", local] if JUDGES.iter().any(|j| module.contains(j)) => {
                settings.set_as(
                    &format!("replace {module}"),
                    Meaning::Replaces,
                    vec![(*local).into()],
                );
            }
            _ => {}
        }
    }
}
