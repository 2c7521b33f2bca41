//! Runners' settings, as data.
