//! The verdict of `ah attest verify`, for people.

use super::findings::diagnostics;
use super::gate::{heading, verdict};
use super::{BAD, STRONG};
use crate::base::text::plain_line;
use crate::base::wording::counted;
use crate::completion::rejection::Rejection;
use crate::gate::shards::{Join, Shard};
use crate::prelude::*;

pub fn join(join: &Join) -> String {
    let records = join.records.iter().map(|Shard { file, signer, checks, .. }| {
        let line = format!("{file}, signed by {signer}: {}", checks.join(", "));
        format!("{STRONG}receipt{STRONG:#} {}\n", plain_line(&line))
    });
    let rejections = join.rejections.iter().map(|Rejection { code, message }| {
        format!("{BAD}rejected[{code}]{BAD:#}: {}\n", plain_line(message))
    });
    let summary = match join.rejections.len() {
        0 => "every required check passed on this tree".into(),
        count => counted(count, "rejection"),
    };
    [diagnostics(&join.findings), heading(&join.baseline, &join.notices)]
        .into_iter()
        .chain(records)
        .chain(rejections)
        .chain([format!("{}: {summary}\n", verdict(join.passed))])
        .collect()
}
