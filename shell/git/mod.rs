//! Questions for git, through its plumbing.

mod checkout;

pub use checkout::Checkout;
