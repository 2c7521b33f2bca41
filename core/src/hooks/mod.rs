//! What `ah` answers a coding agent's hooks, and how it installs and examines them.

pub mod can_run;
pub mod can_write;
pub mod decision;
pub mod doctor;
pub mod install;
pub mod question;
pub mod stop;
pub mod turn;
