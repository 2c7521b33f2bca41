//! Imported evidence, and whether it adds up to completion.
