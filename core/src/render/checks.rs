//! The documents of `ah checks`, for a terminal.
