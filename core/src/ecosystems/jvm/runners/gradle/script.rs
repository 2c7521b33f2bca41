//! The well-known switches of a Gradle script, in Groovy or Kotlin.

use core::ops::Range;

use super::{SETTINGS, is_script};
use crate::engine::runner::{FileName, Manifest};
use crate::engine::settings::{File, Meaning, Section, Settings, as_percentage, listed, look_up};
use crate::prelude::*;

const MAX_DEPTH: usize = 64;

#[derive(PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Mark(char),
}

/// A line of the script, with the block that follows it.
#[derive(Default)]
struct Statement<'a> {
    words: Vec<&'a str>,
    quoted: Vec<&'a str>,
    block: Vec<Statement<'a>>,
    range: Range<usize>,
}

fn tokens(text: &str) -> impl Iterator<Item = (usize, Token<'_>)> {
    let mut rest = text;
    core::iter::from_fn(move || {
        loop {
            let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
            let until = |from: &'_ str, end| from.find(end).unwrap_or(from.len());
            let quote =
                ["\"\"\"", "'''", "\"", "'"].into_iter().find(|mark| rest.starts_with(mark));
            let (token, length) = match (first, quote) {
                _ if rest.starts_with("//") => (None, until(rest, "\n")),
                _ if rest.starts_with("/*") => (None, until(rest, "*/") + 2),
                (_, Some(mark)) => {
                    let inside = rest.get(mark.len()..)?;
                    let limit = if mark.len() == 1 { until(inside, "\n") } else { inside.len() };
                    let content = inside.get(..until(inside.get(..limit)?, mark))?;
                    (Some(Token::Quoted(content)), content.len() + 2 * mark.len())
                }
                _ if first.is_alphanumeric() || first == '_' => {
                    let number = first.is_ascii_digit();
                    let ends = |c: char| !(c.is_alphanumeric() || c == '_' || (number && c == '.'));
                    let word = rest.split(ends).next()?;
                    (Some(Token::Word(word)), word.len())
                }
                _ if first != '\n' && first.is_whitespace() => (None, first.len_utf8()),
                _ => (Some(Token::Mark(first)), first.len_utf8()),
            };
            rest = rest.get(length..).unwrap_or_default();
            if let Some(token) = token {
                return Some((start, token));
            }
        }
    })
}

fn block<'a>(
    tokens: &mut impl Iterator<Item = (usize, Token<'a>)>,
    depth: usize,
) -> Vec<Statement<'a>> {
    let (mut statements, mut current) = (Vec::new(), Statement::default());
    let (mut open, mut continues, mut end) = (0_usize, false, usize::MAX);
    while let Some((at, token)) = tokens.next() {
        if current.words.is_empty() && current.quoted.is_empty() {
            current.range.start = at;
        }
        let was_continued = core::mem::replace(&mut continues, token == Token::Mark(','));
        match token {
            Token::Word(word) => current.words.push(word),
            Token::Quoted(text) => current.quoted.push(text),
            Token::Mark('(' | '[') => open += 1,
            Token::Mark(')' | ']') => open = open.saturating_sub(1),
            Token::Mark('{') if depth < MAX_DEPTH => current.block.extend(block(tokens, depth + 1)),
            Token::Mark('}') => {
                end = at;
                break;
            }
            Token::Mark('\n' | ';') if open == 0 && !was_continued => {
                current.range.end = at;
                statements.push(core::mem::take(&mut current));
            }
            Token::Mark(_) => {}
        }
    }
    current.range.end = end;
    statements.push(current);
    statements.retain(|statement| !statement.words.is_empty());
    statements
}

impl Statement<'_> {
    /// Whether it configures a test task or the coverage check.
    fn is_about_tests(&self) -> bool {
        let names = || self.words.iter().chain(&self.quoted);
        let starts = "test testTask tasks task val project gradle jacocoTestCoverageVerification";
        self.words.first().is_some_and(|first| listed(starts, first))
            && names().any(|name| listed("test testTask Test jacocoTestCoverageVerification", name))
    }

    /// Whether it declares another test task, which has none of the baseline's tests to lose.
    fn is_new_task(&self) -> bool {
        self.words.iter().any(|word| listed("register registering create creating task", word))
    }

    fn texts(&self) -> Vec<String> {
        let own = self.words.iter().chain(&self.quoted).map(|text| (*text).to_owned());
        own.chain(self.block.iter().flat_map(Self::texts)).collect()
    }
}

/// The top-level statements that configure tests.
fn test_statements(text: &str) -> Vec<Range<usize>> {
    let statements = block(&mut tokens(text), 0);
    let about_tests = statements.into_iter().filter(Statement::is_about_tests);
    about_tests.map(|one| one.range.start..one.range.end.min(text.len())).collect()
}

pub(super) fn merge(manifest: &Manifest) -> Option<String> {
    let old = manifest.old.filter(|_| listed("build.gradle build.gradle.kts", manifest.name))?;
    let mut text = manifest.new.to_owned();
    for range in test_statements(manifest.new).into_iter().rev() {
        text.replace_range(range, "");
    }
    let restored = test_statements(old).into_iter().filter_map(|range| old.get(range));
    text.extend(restored.flat_map(|statement| ["\n", statement, "\n"]));
    Some(text)
}

pub(super) fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let statements = block(&mut tokens(file.text), 0);
    if file.name().whole.starts_with("settings.") {
        let included = statements.iter().filter(|one| one.words.first() == Some(&"include"));
        let folder = |name: &&str| name.trim_start_matches(':').replace(':', "/");
        let folders = included.flat_map(|one| one.quoted.iter().map(folder));
        settings.set_as("include", Meaning::Members, folders.collect());
    }
    search(&statements, settings);
    // Where other scripts changed too, the switch may have moved to one that this project applies.
    let mut changed = file.tree.change.files.iter().map(|changed| &changed.path);
    if changed.any(|path| path != file.path && is_script(&FileName::of(path))) {
        for setting in settings.by_name.values_mut().filter(|it| it.meaning == Meaning::Widens) {
            setting.meaning = Meaning::Tightens;
        }
    }
    Ok(Section::Present)
}

fn search(statements: &[Statement], settings: &mut Settings) {
    for statement in statements {
        if statement.words.contains(&"excludedTaskNames") {
            settings.set_as("excludedTaskNames", Meaning::Filter, strings(&statement.quoted));
        } else if statement.words.first() == Some(&"sourceSets") {
            let texts = statement.texts();
            let moves = texts.iter().any(|text| text == "test")
                && texts.iter().any(|text| listed("exclude srcDirs setSrcDirs include", text));
            settings.set_as(
                "sourceSets",
                Meaning::Eases,
                Vec::from_iter(moves.then(|| texts.join(" "))),
            );
        } else if !statement.is_about_tests() {
            search(&statement.block, settings);
        } else if !statement.is_new_task() {
            // `test.enabled = false` has its switch in the same line.
            let known = |word: &&str| word.len() > 1 && look_up(&SETTINGS, word).known;
            match statement.words.iter().position(known) {
                Some(start) => switch(statement, start, settings),
                None => statement.block.iter().for_each(|inner| switch(inner, 0, settings)),
            }
        }
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

fn switch(statement: &Statement, start: usize, settings: &mut Settings) {
    const GROUPS: &str = "filter options retry violationRules rule limit it this task";
    let mut words = statement.words.iter().skip(start).skip_while(|word| listed(GROUPS, word));
    let name = words.next().copied().unwrap_or_default();
    let noise = "set add addAll listOf setOf toBigDecimal BigDecimal Duration";
    let words: Vec<_> = words.copied().filter(|word| !listed(noise, word)).collect();
    let lookup = look_up(&SETTINGS, name);
    let mut quoted = strings(&statement.quoted);
    quoted.retain(|text| start == 0 || text != "test");
    let values = match (name, words.as_slice()) {
        ("" | "useJUnitPlatform" | "useTestNG" | "useJUnit", _) => {
            statement.block.iter().for_each(|inner| switch(inner, 0, settings));
            if name.is_empty() { return } else { vec!["true".into()] }
        }
        ("onlyIf", _) => {
            match statement.block.iter().flat_map(Statement::texts).collect::<Vec<_>>() {
                texts if texts == ["false"] => texts,
                texts => vec![format!("${{{}}}", texts.join(" "))],
            }
        }
        ("minimum", [ratio]) => vec![as_percentage(ratio)],
        ("minimum", []) => quoted.iter().map(|ratio| as_percentage(ratio)).collect(),
        ("timeout", ["ofSeconds", count]) => vec![format!("{count}s")],
        ("timeout", ["ofMinutes", count]) => vec![format!("{count}m")],
        _ if !lookup.known => {
            return settings.set_as(name, Meaning::Unknown, vec![statement.texts().join(" ")]);
        }
        (_, [flag @ ("true" | "false")]) => vec![(*flag).into()],
        (_, []) if !quoted.is_empty() => quoted,
        _ => vec![format!("${{{}}}", statement.texts().join(" "))],
    };
    settings.set(name, values);
}
