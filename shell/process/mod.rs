//! Starts and supervises one process.
