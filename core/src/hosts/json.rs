//! Someone else's JSON file, edited by splicing its text so that every other byte stays. Removing
//! what was appended gives back the text as it was.

use core::ops::Range;

use jsonc_parser::CommentCollectionStrategy::{AsTokens, Off};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::DeserializeOwned;

use crate::prelude::*;

pub(crate) struct Json<'a> {
    text: &'a str,
    pub(crate) root: Value<'a>,
    /// Comments included.
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Json<'a> {
    /// The error is the cause, with its line.
    pub(crate) fn parse(text: &'a str, allow_comments: bool) -> Result<Self, String> {
        let strict = ParseOptions {
            allow_comments,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        // The parser takes a comment that it is to collect, whatever the options say.
        let comments = if allow_comments { AsTokens } else { Off };
        let collect = CollectOptions { comments, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &strict)
            .map_err(|error| error.to_string())?;
        match parsed.value {
            Some(root @ Value::Object(_)) => {
                Ok(Self { text, root, tokens: parsed.tokens.unwrap_or_default() })
            }
            _ => Err("the file does not hold a JSON object".into()),
        }
    }

    /// The value below `keys`, if it is there and has the wanted type.
    pub(crate) fn read<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<T> {
        self.convert(self.find(keys)?)
    }

    pub(crate) fn find(&self, keys: &[&str]) -> Option<&Value<'a>> {
        keys.iter().try_fold(&self.root, |value, key| Some(member(value, key)?.1))
    }

    pub(crate) fn convert<T: DeserializeOwned>(&self, value: &Value) -> Option<T> {
        jsonc_parser::parse_to_serde_value(self.source(value), &ParseOptions::default()).ok()
    }

    pub(crate) fn source(&self, value: &Value) -> &'a str {
        self.slice(value.start()..value.end())
    }

    pub(crate) fn line_of(&self, value: &Value) -> usize {
        1 + self.slice(0..value.start()).matches('\n').count()
    }

    /// The text with `item` as the last in `container`. `item` comes indented by two spaces a
    /// level, and is laid out like the file.
    pub(crate) fn append(&self, container: &Value, item: &str) -> String {
        let close = container.end().saturating_sub(1);
        let at = self.token_before(close).map_or(close, |token| token.range.end);
        let last = items(container).pop();
        let is_one_line = !self.source(&self.root).contains('\n') && !is_empty(&self.root);
        let added = if is_one_line {
            item.lines().map(str::trim_start).collect()
        } else {
            let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
            let unit = items(&self.root).first().map(|first| self.indentation(first.start));
            let unit = unit.filter(|unit| !unit.is_empty()).unwrap_or("  ");
            let outer = self.indentation(container.start());
            let lines = item.lines().map(|line| {
                let depth = 1 + (line.len() - line.trim_start().len()) / 2;
                format!("{newline}{outer}{}{}", unit.repeat(depth), line.trim_start())
            });
            let opens_up = last.is_none() && !self.slice(at..close).contains('\n');
            lines.chain(opens_up.then(|| format!("{newline}{outer}"))).collect::<String>()
        };
        let (comma_at, comma) = last.map_or((at, ""), |last| (last.end, ","));
        [self.slice(0..comma_at), comma, self.slice(comma_at..at), &added, self.rest(at)].concat()
    }

    /// The text without one item of `container`, its comma and the white space before it.
    pub(crate) fn remove(&self, container: &Value, index: usize) -> String {
        let items = items(container);
        let Some(item) = items.get(index) else { return self.text.into() };
        let comma = match (items.get(index + 1), items.get(index.wrapping_sub(1))) {
            (Some(_), _) => self.comma_after(item.end),
            (None, Some(previous)) => self.comma_after(previous.end),
            (None, None) => None,
        };
        let rest = self.rest(item.end).trim_start_matches([' ', '\t', ',']);
        let start = match self.token_before(item.start) {
            // Without its line end, the comment would swallow what follows the item.
            Some(TokenAndRange { token: Token::CommentLine(_), .. })
                if !rest.starts_with(['\r', '\n']) =>
            {
                item.start
            }
            before => before.map_or(item.start, |token| token.range.end),
        };
        let mut cuts = [start..item.end, comma.unwrap_or(item.end..item.end)];
        cuts.sort_by_key(|cut| cut.start);
        let [first, second] = cuts;
        [self.slice(0..first.start), self.slice(first.end..second.start), self.rest(second.end)]
            .concat()
    }

    pub(crate) fn replace(&self, value: &Value, new: &str) -> String {
        [self.slice(0..value.start()), new, self.rest(value.end())].concat()
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    fn rest(&self, start: usize) -> &'a str {
        self.slice(start..self.text.len())
    }

    /// The white space that starts the line on which `offset` lies.
    fn indentation(&self, offset: usize) -> &'a str {
        let line = self.slice(0..offset).rsplit('\n').next().unwrap_or_default();
        line.strip_suffix(line.trim_start_matches([' ', '\t'])).unwrap_or_default()
    }

    fn token_before(&self, offset: usize) -> Option<&TokenAndRange<'a>> {
        self.tokens.iter().rfind(|token| token.range.end <= offset)
    }

    fn comma_after(&self, offset: usize) -> Option<Range<usize>> {
        let mut later = self.tokens.iter().filter(|token| token.range.start >= offset);
        later.find(|token| token.token == Token::Comma).map(|it| it.range.start..it.range.end)
    }
}

/// An object's member and its position. Of two with one key the last counts, as in the hosts.
pub(crate) fn member<'v, 'a>(object: &'v Value<'a>, key: &str) -> Option<(usize, &'v Value<'a>)> {
    let mut members = object.as_object()?.properties.iter().enumerate();
    members.rfind(|(_, member)| member.name.as_str() == key).map(|(at, found)| (at, &found.value))
}

/// An array's elements; none for any other value.
pub(crate) fn elements<'v, 'a>(array: &'v Value<'a>) -> &'v [Value<'a>] {
    array.as_array().map_or(&[], |array| &array.elements)
}

pub(crate) fn is_empty(container: &Value) -> bool {
    items(container).is_empty()
}

fn items(container: &Value) -> Vec<Range<usize>> {
    match container {
        Value::Object(object) => object.properties.iter().map(|it| it.start()..it.end()).collect(),
        other => elements(other).iter().map(|it| it.start()..it.end()).collect(),
    }
}
