//! Evidence from a run: test reports, the census, replay and the canary.
