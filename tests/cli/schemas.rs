//! The JSON Schema of each document, made from its type.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ah_core::base::error;
use ah_core::gate::proposal;
use ah_core::{completion, document, execution, gate, hooks, render};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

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

pub static SCHEMAS: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    let schemas = [
        input::<document::policy::Policy>(),
        input::<document::settings::Settings>(),
        input::<completion::governance::GovernanceEvidence>(),
        input::<completion::manifest::Manifest>(),
        output::<completion::evaluation::Completion>(),
        output::<execution::plan::Plan>(),
        output::<execution::review::Review>(),
        output::<execution::run::Run>(),
        output::<hooks::decision::Decision>(),
        output::<hooks::doctor::Diagnosis>(),
        output::<proposal::InitResult>(),
        output::<error::Error>(),
        output::<gate::accepting::Accept>(),
        output::<gate::acceptance::Acceptance>(),
        output::<gate::acceptance::AcceptanceSet>(),
        output::<gate::inspection::Inspection>(),
        output::<gate::pin::Pin>(),
        output::<gate::proof::Proof>(),
        output::<gate::start::Start>(),
        output::<gate::receipt::Receipt>(),
        output::<gate::shards::Join>(),
        output::<gate::status::Status>(),
        output::<hooks::install::BackupManifest>(),
        output::<hooks::install::Installation>(),
        output::<hooks::install::Ownership>(),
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
