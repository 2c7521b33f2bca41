//! Files that are generated from the code: `schemas/` and the findings reference.
//!
//! `AH_REGENERATE=1 cargo test generated` writes them anew.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use ah_core::render::rules::Explained;
use ah_core::{detect, document, error, evidence, execution, gate, hosts, integrity, render};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// For a document that people write, where a field with a default may be left out.
fn input<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>().to_value()
}

fn output<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

static SCHEMAS: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    let schemas = [
        input::<document::policy::Policy>(),
        input::<document::settings::Settings>(),
        input::<evidence::governance::GovernanceEvidence>(),
        input::<evidence::manifest::Manifest>(),
        output::<evidence::completion::Completion>(),
        output::<execution::plan::Plan>(),
        output::<execution::review::Review>(),
        output::<execution::run::Run>(),
        output::<hosts::decision::Decision>(),
        output::<hosts::doctor::Diagnosis>(),
        output::<detect::InitResult>(),
        output::<error::Error>(),
        output::<gate::acceptance::Accept>(),
        output::<gate::acceptance::Acceptance>(),
        output::<gate::inspection::Inspection>(),
        output::<gate::pin::Pin>(),
        output::<gate::pin::Start>(),
        output::<gate::receipt::Receipt>(),
        output::<gate::shards::Join>(),
        output::<gate::status::Status>(),
        output::<hosts::install::BackupManifest>(),
        output::<hosts::install::Installation>(),
        output::<hosts::install::Ownership>(),
        output::<render::rules::Explained>(),
    ];
    let kind = |schema: &Value| schema["properties"]["kind"]["const"].as_str().unwrap().to_owned();
    schemas.into_iter().map(|schema| (kind(&schema), schema)).collect()
});

/// Asserts that one of our documents fits the schema of its kind.
#[track_caller]
pub fn validate(document: &Value) {
    let schema = &SCHEMAS[document["kind"].as_str().unwrap()];
    if let Err(error) = jsonschema::validate(schema, document) {
        panic!("{error} at {} in {document:#}", error.instance_path());
    }
}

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
        "# Findings\n\n<!-- Generated from core/src/integrity/rules/. -->\n\n\
         `ah explain CODE` prints one of these sections. [The policy](policy.md#integrity) can change a\n\
         level, and [getting started](getting-started.md#findings) says what each level does.\n\n\
         | Code | Default | Meaning |\n|---|---|---|\n",
    );
    let rules: Vec<_> = integrity::Code::ALL.iter().map(|&code| Explained::new(code)).collect();
    for Explained { code, default_level, what, .. } in &rules {
        page += &format!(
            "| [`{code}`](#{}) | {default_level} | {what} |\n",
            code.name().to_lowercase()
        );
    }
    page.extend(rules.iter().map(|rule| format!("\n{}", rule.text())));
    assert_current("docs/findings.md", &page);
}
