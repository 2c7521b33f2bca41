//! Scratch copies of a project.
