//! Files of data, as values.

use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::engine::settings::{Value, xml};
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::prelude::*;

/// A larger file is a data set, and not a few answers.
const MAX_BYTES: usize = 64 << 10;

/// A file in no known format is a list of its lines, each a list of its cells.
pub(super) fn read(path: &ProjectPath, text: &str) -> Option<Term> {
    let value = match Name::of(path).extension {
        _ if text.len() > MAX_BYTES || text.contains('\0') => return None,
        "json" | "jsonc" => Value::from_json(text),
        "toml" => Value::from_toml(text),
        "yaml" | "yml" => Value::from_yaml(text),
        "xml" => xml::parse(text),
        _ => return Some(lines(text)),
    };
    value.ok().as_ref().map(term)
}

fn term(value: &Value) -> Term {
    match value {
        Value::Text(text) => Term::string(text),
        Value::List(items) => Term::list(items.iter().map(term).collect::<Vec<_>>()),
        Value::Table(entries) => {
            let pair = |(key, value): &(String, Value)| {
                Term::new(Kind::Pair, "", [Term::string(key), term(value)])
            };
            Term::new(Kind::Map, "", entries.iter().map(pair).collect::<Vec<_>>())
        }
    }
}

fn lines(text: &str) -> Term {
    let cells = |line: &str| {
        let separator =
            ["\t", "=>", "->", "=", "|", ";", ",", ":"].into_iter().find(|it| line.contains(it));
        let cells =
            line.split(separator.unwrap_or(" ")).map(|it| it.trim().trim_matches(['"', '\'']));
        Term::list(cells.map(Term::string).collect::<Vec<_>>())
    };
    let rows = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("# "));
    Term::list(rows.map(cells).collect::<Vec<_>>())
}
