//! The completion gate: baseline, findings, acceptances, receipts and the hook decisions.
