//! Whether the changed settings make a runner load a file before the tests.

use super::configuration::EXTENSIONS;
use crate::base::path::ProjectPath;
use crate::ecosystems::javascript::JavaScript;
use crate::engine::language::Syntax as _;
use crate::engine::runner::loaded_code::{is_mentioned, is_named_for_setup};
use crate::engine::settings::{Tree, Value, listed};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Change, ChangedFile, Name, Role};
use crate::prelude::*;

/// A script of the project's own is named in the settings too, but not as something to load.
pub(super) fn loads_source(change: &Change, path: &ProjectPath) -> bool {
    let [_, after] = Tree::both(change);
    let asks_for_it = |file: &ChangedFile| {
        let name = Name::of(path).whole;
        let text = after.text(&file.path).filter(|text| text.contains(name));
        text.is_some_and(|text| loads(&outline(&file.path, &text), name, false))
    };
    change.with_role(Role::Runner).any(asks_for_it)
        || (is_named_for_setup(path) && is_mentioned(change, path))
}

/// A file of settings as keys and texts. One that is neither data nor JavaScript is its lines.
fn outline(path: &ProjectPath, text: &str) -> Value {
    let parsed = match Name::of(path).extension {
        extension if listed(EXTENSIONS, extension) => {
            JavaScript.parse(path, text).ok().map(|root| outline_of(&root))
        }
        "toml" => Value::from_toml(text).ok(),
        "yml" | "yaml" => Value::from_yaml(text).ok(),
        _ => Value::from_json(text).ok(),
    };
    parsed.unwrap_or_else(|| Value::Text(text.into()))
}

/// Unlike evaluating the script, this keeps the texts inside expressions that cannot be worked out.
fn outline_of(node: &Node) -> Value {
    let entry = |key: &Node| Value::Table(vec![(key.text.clone(), outline_of(node.value()))]);
    match node.kind {
        Kind::Text => Value::Text(node.text.clone()),
        Kind::Pair => entry(node.key()),
        Kind::Declare | Kind::Assign => entry(node.target()),
        _ => Value::List(node.children.iter().map(outline_of).collect()),
    }
}

/// Whether `name` stands under a key, or after an option, that makes the runner load code.
fn loads(settings: &Value, name: &str, is_under_key: bool) -> bool {
    let follows_option = |line: &str| {
        line.split_once(name).is_some_and(|(lead, _)| {
            is_under_key || lead.split([' ', '=', '"', '\'']).any(asks_to_load)
        })
    };
    match settings {
        Value::Text(text) => text.lines().any(follows_option),
        Value::List(items) => {
            let line = items.iter().map(Value::text).collect::<Vec<_>>().join(" ");
            follows_option(&line) || items.iter().any(|item| loads(item, name, is_under_key))
        }
        Value::Table(entries) => {
            entries.iter().any(|(key, value)| loads(value, name, is_under_key || asks_to_load(key)))
        }
    }
}

fn asks_to_load(key: &str) -> bool {
    let lower = key.to_lowercase();
    listed("--import --require -r", key)
        || ["setup", "reporter", "loader", "environment", "teardown"]
            .iter()
            .any(|word| lower.contains(word))
}
