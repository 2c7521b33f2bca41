//! The settings that bind a policy to one machine.
