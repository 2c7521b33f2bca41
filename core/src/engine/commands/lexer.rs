//! Cuts shell text into words and operators.

use core::{fmt, mem};

use crate::prelude::*;

/// One word of a command.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    /// As the shell must be given it, so that a glob or a variable still expands.
    pub(super) written: String,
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
        super::assignment(&self.text).is_some()
    }

    /// Whether a shell may make something else of it than its text: it has a variable, an escape or
    /// an unquoted pattern.
    pub(crate) fn may_expand(&self) -> bool {
        let mut quote = None;
        self.written.chars().any(|letter| match (quote, letter) {
            (Some(open), _) if open == letter => quote.take().is_none(),
            (Some('\''), _) => false,
            (_, '$' | '`' | '\\') => true,
            (None, '\'' | '"') => quote.replace(letter).is_some(),
            (None, _) => "*?[]{}~!".contains(letter),
            (Some(_), _) => false,
        })
    }

    pub(crate) fn program(&self) -> &str {
        program_name(&self.text)
    }
}

/// The name of the program that a word would start, without folder or extension.
pub(crate) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
    let extensions = [".js", ".mjs", ".cjs", ".exe", ".cmd", ".bat"];
    extensions.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name)
}

/// Shows only the text. The subject of a `case` gets into findings in this form.
impl fmt::Debug for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Token {
    Word(Word),
    /// The file that `>` names.
    Writes(String),
    Operator(&'static str),
}

pub(super) struct Lexed {
    pub(super) tokens: Vec<Token>,
    /// Whether the tokens say it all: the text has no comment, redirection, unquoted command
    /// substitution or unclosed quote.
    pub(super) is_plain: bool,
}

pub(super) fn lex(text: &str) -> Lexed {
    let mut lexer = Lexer {
        text: Cursor { rest: text },
        tokens: Vec::new(),
        is_plain: true,
        documents: Vec::new(),
    };
    lexer.run();
    Lexed { tokens: lexer.tokens, is_plain: lexer.is_plain }
}

/// Unlike `Peekable<Chars>`, it can tell how far it has come.
struct Cursor<'a> {
    rest: &'a str,
}

impl Cursor<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next_if(&mut self, is_wanted: impl FnOnce(char) -> bool) -> Option<char> {
        let mut letters = self.rest.chars();
        let next = letters.next().filter(|&next| is_wanted(next))?;
        self.rest = letters.as_str();
        Some(next)
    }
}

impl Iterator for Cursor<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }
}

struct Lexer<'a> {
    text: Cursor<'a>,
    tokens: Vec<Token>,
    is_plain: bool,
    /// The end marks of here-documents that start at the next line.
    documents: Vec<String>,
}

impl Lexer<'_> {
    fn take(&mut self, wanted: char) -> bool {
        self.text.next_if(|next| next == wanted).is_some()
    }

    fn run(&mut self) {
        while let Some(next) = self.text.peek() {
            if !" \t\n#;&|()<>".contains(next) {
                let word = self.word();
                let is_descriptor =
                    matches!(self.text.peek(), Some('>' | '<')) && word.text.len() == 1;
                self.tokens
                    .extend((!is_descriptor && word.text != "\n").then_some(Token::Word(word)));
                continue;
            }
            self.text.next();
            let operator = match next {
                '\n' => {
                    self.skip_documents();
                    ";"
                }
                ';' if self.take(';') => ";;",
                ';' => ";",
                '&' if self.take('&') => "&&",
                '&' if self.text.peek() != Some('>') => "&",
                '|' if self.take('|') => "||",
                '|' => {
                    self.take('&');
                    "|"
                }
                '(' => "(",
                ')' => ")",
                _ => {
                    self.is_plain &= matches!(next, ' ' | '\t');
                    match next {
                        '#' => while self.text.next_if(|letter| letter != '\n').is_some() {},
                        '<' | '>' => self.redirection(next),
                        _ => {}
                    }
                    continue;
                }
            };
            self.tokens.push(Token::Operator(operator));
        }
    }

    fn redirection(&mut self, direction: char) {
        let is_document = self.take(direction) && direction == '<' && !self.take('<');
        while self.text.next_if(|letter| "&- \t".contains(letter)).is_some() {}
        let target = self.word().text;
        if is_document {
            self.documents.push(target);
        } else if direction == '>' {
            self.tokens.push(Token::Writes(target));
        }
    }

    fn skip_documents(&mut self) {
        for end in mem::take(&mut self.documents) {
            while self.text.peek().is_some() {
                let line: String =
                    self.text.by_ref().take_while(|&letter| letter != '\n').collect();
                if line.trim() == end {
                    break;
                }
            }
        }
    }

    fn word(&mut self) -> Word {
        let start = self.text.rest;
        let text = self.unquoted_word();
        let written = start.strip_suffix(self.text.rest).unwrap_or(start);
        Word { text, written: written.into() }
    }

    /// A line break after a `\` alone comes back as that line break.
    fn unquoted_word(&mut self) -> String {
        let (mut word, mut quote) = (String::new(), None);
        while let Some(letter) =
            self.text.next_if(|c| quote.is_some() || !" \t\n;&|()<>".contains(c))
        {
            let substitutes = letter == '`' || (letter == '$' && self.text.peek() == Some('('));
            self.is_plain &= quote.is_some() || !(substitutes || letter == '#');
            match (letter, quote) {
                ('\'' | '"', None) => quote = Some(letter),
                _ if quote == Some(letter) => quote = None,
                (_, Some('\'')) => word.push(letter),
                ('\\', _) => match self.text.next() {
                    Some('\n') if word.is_empty() && quote.is_none() => return "\n".into(),
                    Some('\n') => {}
                    None => self.is_plain = false,
                    Some(next) if quote.is_none() || "\"$\\`".contains(next) => word.push(next),
                    Some(next) => word.extend(['\\', next]),
                },
                ('`', _) => {
                    word.push_str("$(");
                    word.extend(self.text.by_ref().take_while(|&inner| inner != '`'));
                    word.push(')');
                }
                ('$', _) => {
                    word.push(letter);
                    self.substitution(&mut word);
                }
                _ => word.push(letter),
            }
        }
        self.is_plain &= quote.is_none();
        word
    }

    /// Keeps `$(…)` and `${…}` whole.
    fn substitution(&mut self, word: &mut String) {
        let mut open = 0_usize;
        while let Some(letter) = self.text.next_if(|next| open > 0 || "({".contains(next)) {
            word.push(letter);
            match letter {
                '(' | '{' => open += 1,
                ')' | '}' if open == 1 => break,
                ')' | '}' => open -= 1,
                _ => {}
            }
        }
    }
}
