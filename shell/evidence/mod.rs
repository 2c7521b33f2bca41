//! Gathers evidence from runs: reports, the census, replay and the canary.
