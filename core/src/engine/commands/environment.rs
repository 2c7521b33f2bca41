//! The commands that change variables in a way that a walk does not follow.

use super::walk::assignment;
use crate::engine::settings::listed;
use crate::prelude::*;

/// Whether a word is a file such as `.env.test` or `test.env`, or an option that takes one.
pub(crate) fn names_variables_file(word: &str) -> bool {
    let name = word.rsplit(['/', '=', ' ']).next().unwrap_or(word);
    name.starts_with(".env.")
        || name.ends_with(".env")
        || ["--env-file", "--envfile"].iter().any(|option| word.starts_with(option))
}

/// Whether the program that `words` start gets such variables.
pub(super) fn is_unread_for_itself(words: &[String]) -> bool {
    let after_env = words.iter().skip_while(|word| *word != "env").nth(1);
    after_env.is_some_and(|word| word.starts_with(['-', '$']))
        || words.iter().any(|word| assignment(word).is_none() && names_variables_file(word))
}

/// Whether the commands after `words` get them.
pub(super) fn is_unread_afterwards(words: &[String]) -> bool {
    match words {
        // A virtual environment only says where programs are.
        [name, file, ..] if listed("source .", name) => !file.ends_with("activate"),
        [name, rest @ ..] if name == "export" => rest.iter().any(|word| word.starts_with('$')),
        [name, ..] => listed("eval unset", name),
        [] => false,
    }
}
