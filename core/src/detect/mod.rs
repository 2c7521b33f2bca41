//! Works out how a project is tested, for `ah init` and for projects without a policy.

pub mod judgelock;
