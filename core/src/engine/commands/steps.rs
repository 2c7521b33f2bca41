//! The plain shell that most test scripts are written in: commands joined by `&&`.

use core::fmt;

use super::lexer::{Lexed, Token, Word, lex};
use crate::prelude::*;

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

    /// Whether one of the first two words is a program that `is_wanted`, as in `npx name`.
    pub(crate) fn starts(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.0.iter().take(2).any(|word| is_wanted(word.program()))
    }

    /// Takes out each of `flags`, with its value if that is attached or is a number.
    pub(crate) fn remove(&mut self, flags: &[&str]) {
        let mut follows_flag = false;
        self.0.retain(|word| {
            let is_its_count = follows_flag && word.text.parse::<u32>().is_ok();
            follows_flag = word.text.split('=').next().is_some_and(|flag| flags.contains(&flag));
            !follows_flag && !is_its_count
        });
    }

    /// Takes out each of `flags`. One that is listed as `--name=` goes with the value that follows it.
    pub(crate) fn remove_with_values(&mut self, flags: &[&str]) {
        let mut is_value = false;
        self.0.retain(|word| {
            let name = word.text.split('=').next().unwrap_or_default();
            let flag = flags.iter().find(|flag| flag.trim_end_matches('=') == name);
            let value_follows = flag.is_some_and(|flag| flag.ends_with('=') && name == word.text);
            !core::mem::replace(&mut is_value, value_follows) && flag.is_none()
        });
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
    let Lexed { tokens, is_plain } = lex(script.trim());
    let word = |token: &Token| match token {
        Token::Word(word) => Some(word.clone()),
        Token::Writes(_) | Token::Operator(_) => None,
    };
    let step = |tokens: &[Token]| {
        let words: Vec<_> = tokens.iter().map(word).collect::<Option<_>>()?;
        (is_plain && !words.is_empty()).then_some(Step(words))
    };
    tokens.split(|token| *token == Token::Operator("&&")).map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_and_quotes_survive_a_round_trip() {
        let script = r#"A=1 tsc&&run test/*.js "a b" 'c && d' e\ f"#;
        let steps = parse(script).unwrap();
        assert_eq!(steps[1].texts(), ["run", "test/*.js", "a b", "c && d", "e f"]);
        assert_eq!(join(&steps), script.replace("c&&r", "c && r"));
    }

    #[test]
    fn control_flow_is_not_guessed_at() {
        for script in [
            "a || b", "a; b", "a | b", "a & b", "a > f", "a $(b)", "a 'b", "a &&", "", "a `b`",
            "a # b", "a < f", "a\nb",
        ] {
            assert_eq!(parse(script), None, "{script}");
        }
    }
}
