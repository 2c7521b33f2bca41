//! Rust's mutants. The old body stays behind an `if true`, so that nothing becomes unused.

use super::Rust;
use crate::ecosystems::shared::mutations;
use crate::engine::language::{Edit, Mutations};
use crate::engine::library::Source;
use crate::engine::syntax::Node;
use crate::prelude::*;

const DEFAULT: &str = "Default::default()";

impl Mutations for Rust {
    fn guts(&self, function: &Node, Source { text, .. }: &Source) -> Vec<Edit> {
        let Some(result) = result_type(function, text) else { return Vec::new() };
        let values = mutations::other_than_its_own(values(result), function, text);
        // A type may have no default. A panic then shows at least whether a test gets here.
        let last_resort = values.iter().any(|it| it.contains(DEFAULT)).then(|| "panic!()".into());
        let gut = |exit: String| {
            mutations::first_in_braces(function, text, &format!("if true {{ {exit}; }}"), "")
        };
        let exit = |value: &String| match value.as_str() {
            "()" => "return".into(),
            value => format!("return {value}"),
        };
        values.iter().map(exit).chain(last_resort).filter_map(gut).collect()
    }

    fn negated(&self, condition: &str) -> String {
        format!("!({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("false && ({condition})")
    }
}

/// `None` for a closure or a macro.
fn result_type<'t>(function: &Node, text: &'t str) -> Option<&'t str> {
    let header = mutations::header(function, text);
    let (_, signature) = header.split_once(&format!("fn {}", function.text))?;
    let result = mutations::after_parameters(signature)?.strip_prefix("->").unwrap_or("()");
    result.split("where").next().map(str::trim)
}

fn values(written: &str) -> Vec<String> {
    let (outer, arguments) = written.split_once('<').unwrap_or((written, ""));
    let name = outer.rsplit([':', ' ']).next().unwrap_or_default();
    let inside = |wrapper: &str| {
        let arguments = mutations::items(arguments.strip_suffix('>').unwrap_or_default());
        let values = values(arguments.first().unwrap_or(&"()"));
        values.iter().map(|value| format!("{wrapper}({value})")).collect::<Vec<_>>()
    };
    let is_integer = |bits: &str| bits == "size" || bits.parse::<u8>().is_ok();
    let plain: &[&str] = match name {
        "Option" => return ["None".into()].into_iter().chain(inside("Some")).collect(),
        "Result" => return inside("Ok"),
        "!" => &[],
        "()" => &["()"],
        "bool" => &["true", "false"],
        "f32" | "f64" => &["0.0", "1.0"],
        "String" => &["String::new()", "\"wrong\".into()"],
        "&str" | "str" => &["\"\"", "\"wrong\""],
        "Vec" => &["Vec::new()"],
        _ if name.strip_prefix(['i', 'u']).is_some_and(is_integer) => &["0", "1"],
        _ => &[DEFAULT],
    };
    plain.iter().map(|&value| value.into()).collect()
}
