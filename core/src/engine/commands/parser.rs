//! As much of the shell's grammar as decides what runs and whose failure counts.

use core::iter::Peekable;

use super::lexer::{Token, lex};
use crate::engine::settings::listed;
use crate::prelude::*;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Command {
    Simple {
        words: Vec<String>,
        writes: Vec<String>,
    },
    List(Vec<Command>),
    Subshell(Box<Command>),
    /// Joined by `&&` and `||`. The first one's link is `And`.
    Chain(Vec<(Link, Command)>),
    Pipe(Vec<Command>),
    /// Negated or sent to the background: its failure is not the script's.
    Detached(Box<Command>),
    /// `if`, `while` or `case`: the test, and the arms that it chooses among.
    Branch(Box<Command>, Vec<Command>),
    Function(String, Box<Command>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    And,
    Or,
}

impl Command {
    fn simple(words: Vec<String>) -> Self {
        Self::Simple { words, writes: Vec::new() }
    }

    /// The words of each simple command inside.
    pub(crate) fn simple_commands(&self) -> Vec<&[String]> {
        match self {
            Self::Simple { words, .. } => vec![words],
            Self::List(parts) | Self::Pipe(parts) => {
                parts.iter().flat_map(Self::simple_commands).collect()
            }
            Self::Subshell(inner) | Self::Detached(inner) | Self::Function(_, inner) => {
                inner.simple_commands()
            }
            Self::Chain(parts) => {
                parts.iter().flat_map(|(_, part)| part.simple_commands()).collect()
            }
            Self::Branch(test, arms) => {
                [&**test].into_iter().chain(arms).flat_map(Self::simple_commands).collect()
            }
        }
    }

    pub(super) fn text(&self) -> String {
        self.simple_commands().concat().join(" ")
    }
}

/// Reads any text. What is not shell comes out as commands that nobody knows.
pub(crate) fn parse(text: &str) -> Command {
    let mut parser = Parser { tokens: lex(text).tokens.into_iter().peekable() };
    let mut parts = Vec::new();
    while parser.tokens.peek().is_some() {
        parts.extend(parser.commands(0));
        parser.tokens.next();
    }
    Command::List(parts)
}

struct Parser {
    tokens: Peekable<alloc::vec::IntoIter<Token>>,
}

impl Parser {
    fn take(&mut self, wanted: &str) -> bool {
        let is_wanted = |token: &Token| match token {
            Token::Word(word) => word.text == wanted,
            Token::Operator(operator) => *operator == wanted,
            Token::Writes(_) => false,
        };
        self.tokens.next_if(is_wanted).is_some()
    }

    fn at_end(&mut self) -> bool {
        match self.tokens.peek() {
            Some(Token::Word(word)) => listed("then elif else fi do done esac }", &word.text),
            Some(Token::Operator(operator)) => listed(") ;;", operator),
            token => token.is_none(),
        }
    }

    fn commands(&mut self, depth: usize) -> Vec<Command> {
        let mut commands = Vec::new();
        while !self.at_end() {
            if self
                .tokens
                .next_if(|token| matches!(token, Token::Operator(o) if *o != "("))
                .is_none()
            {
                let chain = self.chain(depth);
                commands.push(if self.take("&") { Command::Detached(chain.into()) } else { chain });
            }
        }
        commands
    }

    /// The commands up to `end`, which is taken too.
    fn list(&mut self, depth: usize, end: &str) -> Command {
        let list = Command::List(self.commands(depth + 1));
        self.take(end);
        list
    }

    fn chain(&mut self, depth: usize) -> Command {
        let mut parts = vec![(Link::And, self.pipe(depth))];
        loop {
            let link = match () {
                () if self.take("&&") => Link::And,
                () if self.take("||") => Link::Or,
                () => return Command::Chain(parts),
            };
            while self.take(";") {}
            parts.push((link, self.pipe(depth)));
        }
    }

    fn pipe(&mut self, depth: usize) -> Command {
        let negated = self.take("!");
        let mut parts = vec![self.command(depth)];
        while self.take("|") {
            while self.take(";") {}
            parts.push(self.command(depth));
        }
        let pipe = Command::Pipe(parts);
        if negated { Command::Detached(pipe.into()) } else { pipe }
    }

    fn command(&mut self, depth: usize) -> Command {
        if depth > MAX_DEPTH {
            let rest = self.tokens.by_ref().map(|token| format!("{token:?}"));
            return Command::simple(rest.collect());
        }
        if self.take("(") {
            Command::Subshell(self.list(depth, ")").into())
        } else if self.take("{") {
            self.list(depth, "}")
        } else if self.take("if") {
            self.conditional(depth)
        } else if self.take("while") || self.take("until") {
            Command::Branch(self.list(depth, "do").into(), vec![self.list(depth, "done")])
        } else if self.take("for") {
            while !self.take("do") && self.tokens.next().is_some() {}
            self.list(depth, "done")
        } else if self.take("case") {
            self.cases(depth)
        } else {
            self.simple(depth)
        }
    }

    fn conditional(&mut self, depth: usize) -> Command {
        let negated = self.take("!");
        let test = self.list(depth, "then");
        let mut arms = vec![Command::List(self.commands(depth + 1))];
        if self.take("elif") && depth < MAX_DEPTH {
            arms.push(self.conditional(depth + 1));
        } else if self.take("else") {
            arms.push(self.list(depth, "fi"));
        } else {
            self.take("fi");
            arms.push(Command::List(Vec::new()));
        }
        if negated {
            arms.reverse();
        }
        Command::Branch(test.into(), arms)
    }

    fn cases(&mut self, depth: usize) -> Command {
        let subject = self.tokens.next().map(|token| format!("case {token:?}"));
        let mut arms = Vec::new();
        while !self.take("esac") && self.tokens.peek().is_some() {
            if self.tokens.next() == Some(Token::Operator(")")) {
                arms.push(self.list(depth, ";;"));
            }
        }
        Command::Branch(
            Command::simple(["test".into()].into_iter().chain(subject).collect()).into(),
            arms,
        )
    }

    fn simple(&mut self, depth: usize) -> Command {
        let is_function = self.take("function");
        let (mut words, mut writes) = (Vec::new(), Vec::new());
        while let Some(token) = self.tokens.next_if(|token| !matches!(token, Token::Operator(_))) {
            match token {
                Token::Word(word) => words.push(word.text),
                Token::Writes(file) => writes.push(file),
                Token::Operator(_) => {}
            }
            if is_function {
                break;
            }
        }
        match words.as_slice() {
            [name]
                if !name.ends_with('=') && ((self.take("(") && self.take(")")) || is_function) =>
            {
                while self.take(";") {}
                Command::Function(name.clone(), self.command(depth + 1).into())
            }
            _ => Command::Simple { words, writes },
        }
    }
}
