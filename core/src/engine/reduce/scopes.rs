//! Names and their values, with a journal so that a branch or a test can be undone.

use crate::engine::model::{Guard, Place};
use crate::engine::term::Term;
use crate::prelude::*;

pub(super) type ScopeId = usize;

#[derive(Default)]
pub(super) struct Scope {
    parent: Option<ScopeId>,
    pub(super) values: BTreeMap<String, Term>,
    /// Scopes whose names this one has too: base classes, and imports of every name.
    pub(super) includes: Vec<ScopeId>,
    /// Modules outside the test side whose every name is imported.
    pub(super) wildcards: Vec<String>,
    /// The functions defined here, shadowed ones too.
    pub(super) functions: Vec<usize>,
    /// The classes and modules defined here.
    pub(super) members: Vec<(String, ScopeId)>,
    pub(super) marks: Vec<(Term, Place)>,
    /// The base classes that are not on the test side.
    pub(super) bases: Vec<Term>,
    /// The conditions under which it is defined.
    pub(super) guards: Vec<Guard>,
    pub(super) summary: Option<Term>,
}

/// A name that was given a value, with the one it had or has.
pub(super) struct Write {
    pub(super) scope: ScopeId,
    pub(super) name: String,
    pub(super) value: Option<Term>,
}

#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    writes: usize,
    scopes: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    all: Vec<Scope>,
    pub(super) journal: Vec<Write>,
    /// Stands in for a scope that does not exist, so that no look-up can panic.
    nowhere: Scope,
}

impl Scopes {
    pub(super) fn open(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.all.push(Scope { parent, ..Scope::default() });
        self.all.len() - 1
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn get(&self, scope: ScopeId) -> &Scope {
        self.all.get(scope).unwrap_or(&self.nowhere)
    }

    pub(super) fn get_mut(&mut self, scope: ScopeId) -> &mut Scope {
        self.all.get_mut(scope).unwrap_or(&mut self.nowhere)
    }

    /// A scope and those around it, innermost first.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        core::iter::successors(Some(scope), |&scope| self.get(scope).parent)
    }

    /// A scope and all that it includes, nearest first.
    pub(super) fn family(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut family = vec![scope];
        let mut next = 0;
        while let Some(&member) = family.get(next).filter(|_| next < 64) {
            for &included in &self.get(member).includes {
                if !family.contains(&included) {
                    family.push(included);
                }
            }
            next += 1;
        }
        family
    }

    /// Looks in a scope and what it includes, but not around it.
    pub(super) fn member(&self, scope: ScopeId, name: &str) -> Option<(ScopeId, Term)> {
        let own = |scope| Some((scope, self.get(scope).values.get(name)?.clone()));
        match own(scope) {
            None if !self.get(scope).includes.is_empty() => {
                self.family(scope).into_iter().find_map(own)
            }
            found => found,
        }
    }

    pub(super) fn find(&self, scope: ScopeId, name: &str) -> Option<(ScopeId, Term)> {
        self.outwards(scope).find_map(|scope| self.member(scope, name))
    }

    pub(super) fn set(&mut self, scope: ScopeId, name: &str, value: Term) {
        let value = self.get_mut(scope).values.insert(name.into(), value);
        self.journal.push(Write { scope, name: name.into(), value });
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { writes: self.journal.len(), scopes: self.all.len() }
    }

    /// Undoes the writes to scopes older than the checkpoint, and gives each name's last value.
    pub(super) fn undo(&mut self, checkpoint: Checkpoint) -> Vec<Write> {
        let writes = self.journal.split_off(checkpoint.writes.min(self.journal.len()));
        let mut undone = BTreeMap::new();
        for Write { scope, name, value } in writes.into_iter().rev() {
            if scope < checkpoint.scopes {
                let values = &mut self.get_mut(scope).values;
                let latest = match value {
                    Some(value) => values.insert(name.clone(), value),
                    None => values.remove(&name),
                };
                undone.entry((scope, name)).or_insert(latest);
            }
        }
        undone.into_iter().map(|((scope, name), value)| Write { scope, name, value }).collect()
    }
}
