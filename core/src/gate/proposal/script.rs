//! The plain shell that test scripts are written in: commands joined by `&&`.

use core::{fmt, mem};

use crate::prelude::*;

/// One word of a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    /// As the shell must be given it, so that a glob or a variable still expands.
    written: String,
}

impl Word {
    pub(crate) fn literal(text: &str) -> Self {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_=./:,@+".contains(c);
        let written = match !text.is_empty() && text.chars().all(plain) {
            true => text.into(),
            false => format!("'{}'", text.replace('\'', r"'\''")),
        };
        Self { text: text.into(), written }
    }

    /// Whether it has the form `NAME=value`.
    pub(crate) fn is_assignment(&self) -> bool {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.text.split_once('=').is_some_and(|(name, _)| name.chars().all(in_name))
    }

    /// The name of the program that it would start, without folder or extension.
    pub(crate) fn program(&self) -> &str {
        let name = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        let extensions = [".js", ".mjs", ".cjs", ".exe", ".cmd", ".bat"];
        extensions.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name)
    }
}

/// One command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Step(pub(crate) Vec<Word>);

impl Step {
    pub(crate) fn of(words: &[impl AsRef<str>]) -> Self {
        Self(words.iter().map(|word| Word::literal(word.as_ref())).collect())
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|word| word.text.as_str()).collect()
    }

    pub(crate) fn has(&self, text: &str) -> bool {
        self.0.iter().any(|word| word.text == text)
    }

    /// How often `flag` is given, with its value or before it.
    pub(crate) fn count(&self, flag: &str) -> usize {
        self.0.iter().filter(|word| word.text.split('=').next() == Some(flag)).count()
    }

    pub(crate) fn append(&mut self, words: &[impl AsRef<str>]) {
        self.0.extend(Self::of(words).0);
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.0.iter().map(|word| word.written.as_str()).collect();
        formatter.write_str(&words.join(" "))
    }
}

pub(crate) fn join(steps: &[Step]) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(" && ")
}

/// `None` for a script with pipes, redirections or any other control flow.
pub(crate) fn parse(script: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    let mut step = Step::default();
    let (mut text, mut written) = (String::new(), String::new());
    let mut quote = None;
    let mut characters = script.trim().chars().chain([' ']).peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, ' ' | '\t' | '&') => {
                if !written.is_empty() {
                    let (text, written) = (mem::take(&mut text), mem::take(&mut written));
                    step.0.push(Word { text, written });
                }
                if character == '&' {
                    characters.next_if_eq(&'&')?;
                    steps.push(mem::take(&mut step));
                }
                continue;
            }
            (None, '|' | ';' | '<' | '>' | '(' | ')' | '`' | '#' | '\n') => return None,
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => {
                let escaped = characters.next()?;
                written.extend([character, escaped]);
                text.push(escaped);
                continue;
            }
            _ => text.push(character),
        }
        written.push(character);
    }
    steps.push(step);
    (written.is_empty() && steps.iter().all(|step| !step.0.is_empty())).then_some(steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_and_quotes_survive_a_round_trip() {
        let script = r#"A=1 tsc&&mocha test/*.js "a b" 'c && d' e\ f"#;
        let steps = parse(script).unwrap();
        assert_eq!(steps[1].texts(), ["mocha", "test/*.js", "a b", "c && d", "e f"]);
        assert_eq!(join(&steps), script.replace("c&&m", "c && m"));
    }

    #[test]
    fn control_flow_is_not_guessed_at() {
        for script in ["a || b", "a; b", "a | b", "a & b", "a > f", "a $(b)", "a 'b", "a &&", ""] {
            assert_eq!(parse(script), None, "{script}");
        }
    }
}
