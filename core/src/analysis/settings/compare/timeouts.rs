//! Whether a time limit is longer.

use super::Difference;
use crate::analysis::settings::Shift;
use crate::engine::settings::is_off;
use crate::prelude::*;

pub(super) fn shift(difference: &Difference, default: u32) -> Option<Shift> {
    let limit = |values: &[String]| {
        let milliseconds = values.last().map_or(Some(default.into()), |text| duration(text))?;
        Some(if milliseconds > 0.0 { milliseconds } else { f64::INFINITY })
    };
    let (Some(old), Some(new)) = (limit(difference.before), limit(difference.after)) else {
        return Some(difference.unclear());
    };
    (new > old).then(|| Shift::TimeoutRose {
        from: difference.before.last().cloned(),
        to: difference.after.last().cloned(),
    })
}

/// Reads `1500`, `2 s` or `1m30s`.
fn duration(text: &str) -> Option<f64> {
    let (mut rest, mut total) = (text.trim(), 0.0);
    if is_off(rest) {
        return Some(0.0);
    }
    while !rest.is_empty() {
        let digits = rest.find(|c: char| c.is_alphabetic()).unwrap_or(rest.len());
        let (number, tail) = rest.split_at_checked(digits)?;
        let letters = tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len());
        let (unit, tail) = tail.split_at_checked(letters)?;
        let scale = match unit {
            "" | "ms" => 1.0,
            "s" => 1000.0,
            "m" => 60_000.0,
            "h" => 3_600_000.0,
            _ => return None,
        };
        total += number.trim().parse::<f64>().ok()? * scale;
        rest = tail;
    }
    Some(total)
}
