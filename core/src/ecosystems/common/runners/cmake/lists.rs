//! The commands of a `CMakeLists.txt`, as they are written.

use crate::engine::syntax::is_word_letter;
use crate::prelude::*;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Command {
    /// In lower case, since CMake does not mind.
    pub(super) name: String,
    pub(super) arguments: Vec<String>,
}

impl Command {
    pub(super) fn has(&self, argument: &str) -> bool {
        self.arguments.iter().any(|it| it == argument)
    }

    /// Its first argument: mostly the target or the variable that it is about.
    pub(super) fn subject(&self) -> &str {
        self.arguments.first().map_or("", String::as_str)
    }

    pub(super) fn after(&self, keyword: &str) -> Option<&str> {
        self.arguments.iter().skip_while(|it| *it != keyword).nth(1).map(String::as_str)
    }

    /// The name and the program of the test that it adds.
    pub(super) fn test(&self) -> Option<(&str, &str)> {
        match self.arguments.as_slice() {
            _ if self.name != "add_test" => None,
            [first, ..] if first == "NAME" => self.after("NAME").zip(self.after("COMMAND")),
            [name, program, ..] => Some((name, program)),
            _ => None,
        }
    }
}

pub(super) fn commands(mut text: &str) -> Vec<Command> {
    let (mut commands, mut name, mut depth) = (Vec::<Command>::new(), "", 0_usize);
    while let Some((token, rest)) = next_token(text) {
        match token {
            _ if token.starts_with('#') => {}
            "(" if depth == 0 => {
                commands.push(Command { name: name.to_lowercase(), arguments: Vec::new() });
                depth = 1;
            }
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ if depth == 0 => name = token.trim_matches(|it| !is_word_letter(it)),
            _ => commands
                .last_mut()
                .into_iter()
                .for_each(|it| it.arguments.push(token.trim_matches('"').into())),
        }
        text = rest;
    }
    commands
}

/// A comment, a quoted text, a bracket or a word.
fn next_token(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut is_escaped = true;
    let closes = |letter| {
        !core::mem::replace(&mut is_escaped, false) && {
            is_escaped = letter == '\\';
            letter == '"'
        }
    };
    let length = match text.chars().next()? {
        '#' if text.starts_with("#[[") => text.find("]]").map(|at| at + 2),
        '#' => text.find('\n'),
        '"' => text.find(closes).map(|at| at + 1),
        '(' | ')' => Some(1),
        _ => text.find(|it: char| it.is_whitespace() || "()#".contains(it)),
    };
    text.split_at_checked(length.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_layout_are_left_out_and_quoted_text_is_one_argument() {
        let text = "#[[ a(b)\n]] SET (a # c)\n \"b \\\" (#\")\nif(NOT (x))";
        let read =
            Vec::from_iter(commands(text).into_iter().map(|it| (it.name, it.arguments.join("|"))));
        assert_eq!(read, [("set".into(), "a|b \\\" (#".into()), ("if".into(), "NOT|x".into())]);
    }
}
