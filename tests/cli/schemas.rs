//! The JSON Schema of each document, made from its type.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ah_core::{detect, document, error, evidence, execution, gate, hosts, render};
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
