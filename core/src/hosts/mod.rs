//! Coding-agent hosts: a payload in, a decision out, and settings edits as data.
