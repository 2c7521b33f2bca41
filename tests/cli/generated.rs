//! Files that are generated from the code: `schemas/` and the findings reference.
//!
//! `AH_REGENERATE=1 cargo test generated` writes them anew.

use std::fs;
use std::path::Path;

use ah_core::document;
use ah_core::render::rules::Explained;

use crate::schemas::SCHEMAS;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn assert_current(path: &str, expected: &str) {
    let file = Path::new(ROOT).join(path);
    if std::env::var_os("AH_REGENERATE").is_some() {
        fs::write(&file, expected).unwrap();
    }
    let current = fs::read_to_string(file).unwrap_or_default() == expected;
    assert!(current, "{path} is stale; run `AH_REGENERATE=1 cargo test generated`");
}

#[test]
fn the_schemas_are_current() {
    for (kind, schema) in SCHEMAS.iter() {
        assert_current(&format!("schemas/{kind}.schema.json"), &document::to_json(schema));
    }
    assert_eq!(fs::read_dir(Path::new(ROOT).join("schemas")).unwrap().count(), SCHEMAS.len());
}

#[test]
fn the_findings_reference_is_current() {
    let mut page = String::from(
        "# Findings\n\n<!-- Generated from core/src/rules/. -->\n\n\
         `ah explain CODE` prints one of these sections. [The policy](policy.md#integrity) can change a\n\
         level, and [getting started](getting-started.md#findings) says what each level does.\n\n\
         | Code | Default | Meaning |\n|---|---|---|\n",
    );
    let rules: Vec<_> = document::Code::ALL.iter().map(|&code| Explained::new(code)).collect();
    for Explained { code, default_level, what, .. } in &rules {
        page += &format!(
            "| [`{code}`](#{}) | {default_level} | {what} |\n",
            code.name().to_lowercase()
        );
    }
    page.extend(rules.iter().map(|rule| format!("\n{}", rule.text())));
    assert_current("docs/findings.md", &page);
}
