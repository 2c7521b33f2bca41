//! Where an agent's shell command starts `ah`. This is only what brings up the host's prompt: a call
//! that is missed here is refused by `ah` itself, which sees the agent's mark.

use crate::engine::commands::{parser, program_name};
use crate::prelude::*;

/// How many shells within shells are looked into.
const MOST_SHELLS: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Where each `cd` before it leads.
    pub folders: Vec<String>,
    /// From the program on.
    pub words: Vec<String>,
}

/// Any word that names `ah` is taken for the start of a call, whatever wraps it.
pub fn invocations(script: &str) -> Vec<Invocation> {
    let mut found = Vec::new();
    search(script, Vec::new(), MOST_SHELLS, &mut found);
    found
}

fn search(script: &str, mut folders: Vec<String>, shells: usize, found: &mut Vec<Invocation>) {
    for mut words in parser::parse(script).simple_commands() {
        while let [word, rest @ ..] = words {
            match (program_name(word), rest) {
                ("cd", [folder]) => folders.push(folder.clone()),
                ("ah", _) => {
                    found.push(Invocation { folders: folders.clone(), words: words.into() });
                    break;
                }
                ("sh" | "bash" | "zsh" | "dash", [option, inner, ..])
                    if option.starts_with('-') && option.ends_with('c') && shells > 0 =>
                {
                    search(inner, folders.clone(), shells - 1, found);
                }
                _ => {}
            }
            words = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(script: &str) -> Vec<String> {
        let show = |it: Invocation| format!("{}: {}", it.folders.join("/"), it.words.join(" "));
        invocations(script).into_iter().map(show).collect()
    }

    #[test]
    fn a_call_is_found_behind_paths_wrappers_and_shells() {
        assert_eq!(found("A=1 timeout 5 /bin/ah accept x 2>&1 | tail"), [": /bin/ah accept x"]);
        assert_eq!(found("cd a && bash -lc 'cd b; ah start'"), ["a/b: ah start"]);
    }

    #[test]
    fn text_about_a_call_is_none() {
        for script in
            ["git commit -m 'ah accept'", "grep -c 'ah accept' a", "cat <<E\nah accept\nE"]
        {
            assert_eq!(found(script), [""; 0], "{script}");
        }
    }
}
