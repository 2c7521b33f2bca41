//! The runners' ways of naming test files, so that a pattern is judged by the files it matches.

use regex::{Regex, RegexBuilder};

use super::is_dynamic;
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// A path or glob from the runner's folder. A folder stands for all that is below it.
    Path,
    /// The same, at any depth.
    Name,
    /// Searched for in the path. What cannot be an expression is read as a glob.
    Regex,
    /// A syntax that only one ecosystem has, such as class or package names.
    Own(Translator),
}

/// Turns a pattern into a regular expression for paths. `None` if it is not understood.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Translator(pub(crate) fn(&str) -> Option<String>);

impl PartialEq for Translator {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl Eq for Translator {}

/// Stands for a root folder that another setting may have moved anywhere.
pub(crate) const ANY_ROOT: &str = "<rootDir>";

pub(crate) struct Patterns {
    wanted: Vec<Regex>,
    negated: Vec<Regex>,
}

impl Patterns {
    /// `None` if one of them is not understood.
    pub(crate) fn new(syntax: Syntax, values: &[impl AsRef<str>]) -> Option<Self> {
        let mut patterns = Self { wanted: Vec::new(), negated: Vec::new() };
        for value in values.iter().map(AsRef::as_ref) {
            match value.strip_prefix('!').filter(|rest| !rest.starts_with('(')) {
                Some(rest) => patterns.negated.push(compile(syntax, rest)?),
                None => patterns.wanted.push(compile(syntax, value)?),
            }
        }
        Some(patterns)
    }

    /// Takes a path from the runner's folder, with a `/` before it.
    pub(crate) fn matches(&self, path: &str) -> bool {
        let any = |list: &[Regex]| list.iter().any(|pattern| pattern.is_match(path));
        (self.wanted.is_empty() || any(&self.wanted)) && !any(&self.negated)
    }
}

/// A pattern without the `./` before it and the `/` at its ends.
pub(crate) fn bare(pattern: &str) -> &str {
    let local = pattern.trim_start_matches("./").trim_end_matches('/');
    local.strip_prefix(ANY_ROOT).unwrap_or(local).trim_start_matches('/')
}

fn compile(syntax: Syntax, pattern: &str) -> Option<Regex> {
    if is_dynamic(pattern) || pattern.contains("../") || pattern.starts_with('%') {
        return None;
    }
    let build = |source: &str| RegexBuilder::new(source).size_limit(1 << 20).build().ok();
    let start = if pattern.trim_start_matches("./").starts_with(ANY_ROOT) { "" } else { "^" };
    let local = bare(pattern);
    match syntax {
        Syntax::Own(Translator(translate)) => build(&translate(pattern)?),
        _ if local.is_empty() || local == "." => build(""),
        Syntax::Path => build(&format!("{start}/{}(/|$)", translate(local)?)),
        Syntax::Name => build(&format!("/{}(/|$)", translate(local)?)),
        Syntax::Regex if pattern.contains("**") || pattern.contains("/*") => {
            compile(Syntax::Name, pattern)
        }
        Syntax::Regex => {
            let source = pattern.trim_start_matches("./").replace(ANY_ROOT, "");
            build(&source.replace("\\/", "/")).or_else(|| {
                pattern.starts_with('*').then(|| compile(Syntax::Name, pattern)).flatten()
            })
        }
    }
}

/// A glob, with braces and extended groups, as a regular expression.
pub(crate) fn translate(glob: &str) -> Option<String> {
    let (mut source, mut closers) = (String::new(), Vec::new());
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '?' | '*' | '+' | '@' | '!' if characters.next_if_eq(&'(').is_some() => {
                source.push_str("(?:");
                closers.push(match character {
                    '?' => ")?",
                    '*' => ")*",
                    '+' => ")+",
                    '@' => ")",
                    _ => return None,
                });
            }
            '*' if characters.next_if_eq(&'*').is_some() => {
                let folders = characters.next_if_eq(&'/').is_some();
                source.push_str(if folders { "(?:.*/)?" } else { ".*" });
            }
            '*' => source.push_str("[^/]*"),
            '?' => source.push_str("[^/]"),
            '{' | '(' => {
                source.push_str("(?:");
                closers.push(")");
            }
            '}' | ')' => source.push_str(closers.pop()?),
            ',' | '|' if !closers.is_empty() => source.push('|'),
            '[' => {
                source.push_str(if characters.next_if_eq(&'!').is_some() { "[^" } else { "[" });
                source.extend(characters.by_ref().take_while(|&inner| inner != ']'));
                source.push(']');
            }
            _ => source.push_str(&regex::escape(character.encode_utf8(&mut [0; 4]))),
        }
    }
    Some(source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_the_runners_do() {
        for (syntax, pattern, matched, missed) in [
            (Syntax::Path, "./tests/", "/tests/a/b.py", "/src/tests/b.py"),
            (Syntax::Path, "**/?(*.)+(spec|test).[jt]s?(x)", "/a/b.test.tsx", "/a/btest.js"),
            (Syntax::Path, "test/*.{js,ts}", "/test/a.ts", "/test/a/b.ts"),
            (Syntax::Path, "!**/slow/**", "/test/a.js", "/test/slow/a.js"),
            (Syntax::Name, "test_*.py", "/a/test_b.py", "/a/xtest_b.py"),
            (Syntax::Regex, "<rootDir>/e2e/", "/e2e/a.js", "/src/e2e.js"),
        ] {
            let patterns = Patterns::new(syntax, &[pattern]).unwrap();
            assert!(patterns.matches(matched) && !patterns.matches(missed), "{pattern}");
        }
        assert!(Patterns::new(Syntax::Regex, &["^(?!a)"]).is_none());
    }
}
