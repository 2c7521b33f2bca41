//! Reviewed execution: the plan, the review, the ledger and the supervisor.
