//! GitHub annotations and the job summary.
