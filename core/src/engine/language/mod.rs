//! All that the engine asks of a language.
//!
//! A language describes and never judges. No method has a default and no table has one, so the
//! compiler lists a new language's work, and nothing carries over from another unasked.

mod calls;
mod declarations;
mod files;
mod imports;
mod mutations;
mod production;
mod syntax;

pub(crate) use self::calls::{
    Behaviour, Calls, ErrorClass, Gives, Manager, Meaning, Reading, Skip,
};
pub(crate) use self::declarations::{
    Argument, Block, Blocks, CallSite, Class, Conventions, Declaration, Declarations, Definition,
    Mark,
};
pub(crate) use self::files::{ClassEdit, FileLayout, Readers, Sharing, TestKit};
pub(crate) use self::imports::{Companions, ImportStyle, Imports, ModuleTree};
pub(crate) use self::mutations::{Edit, Mutations};
pub(crate) use self::production::{Build, Means, Probe, Production};
pub(crate) use self::syntax::{
    Construct, InlineTests, Marks, Overloads, Receiver, Semantics, Syntax,
};
use crate::base::path::ProjectPath;

pub(crate) trait Language:
    Syntax + FileLayout + Imports + Declarations + Calls + Mutations + Production + Sync
{
}

impl<T: Syntax + FileLayout + Imports + Declarations + Calls + Mutations + Production + Sync>
    Language for T
{
}

impl dyn Language {
    /// Whether the file is written in this language.
    pub(crate) fn owns(&self, path: &ProjectPath) -> bool {
        self.extensions().contains(&super::Name::of(path).extension)
    }

    /// Whether the runner loads this file for the tests below its folder, though none imports it.
    pub(crate) fn loads_unasked(&self, path: &ProjectPath) -> bool {
        match self.companions() {
            Companions::Above(name) => path.name() == name.as_bytes(),
            Companions::Loaded { may_be_one, .. } => may_be_one(path),
            Companions::None | Companions::Package(_) => false,
        }
    }
}
