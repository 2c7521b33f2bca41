//! Java, Maven and Gradle.

pub(super) mod runners;
pub(crate) mod syntax;
