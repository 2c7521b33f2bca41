//! Suites that are classes: see [`Receiver::OfSuite`].
//!
//! What a suite's body defines goes into a scope of the suite's own, which includes that of the
//! suite around it. A name is looked up there when it is used, so an inner suite can override what an
//! outer hook reads.

use super::Reducer;
use super::declarations::own_instance;
use super::scopes::ScopeId;
use crate::engine::language::Receiver;
use crate::engine::syntax::Span;
use crate::engine::term::{Link, Term};

impl Reducer<'_> {
    /// That of the running test, or the one being declared. `None` where suites are no classes.
    pub(super) fn suite(&self) -> Option<ScopeId> {
        let scope = self.running.as_ref().map_or(self.suites.scope, |test| test.owner);
        (self.semantics.receiver == Receiver::OfSuite).then_some(scope)
    }

    /// The scope that a function or a test which is defined here belongs to.
    pub(super) fn defining_scope(&self) -> ScopeId {
        self.suite().filter(|_| self.running.is_none()).unwrap_or(self.frame.scope)
    }

    pub(super) fn declaring<R>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = core::mem::replace(&mut self.suites.scope, scope);
        let result = work(self);
        self.suites.scope = outer;
        result
    }

    /// Does `work` as the body of a suite inside the current one.
    pub(super) fn in_subsuite<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let Some(outer) = self.suite() else { return work(self) };
        let scope = self.scopes.open(Some(outer));
        self.scopes.get_mut(scope).includes.push(outer);
        self.scopes.set(scope, "this", own_instance(scope));
        self.declaring(scope, work)
    }

    /// `None` if the module is not the test side's.
    pub(super) fn mix_in(&mut self, module: &Term) -> Option<()> {
        let Link::Namespace(module) = module.link else { return None };
        self.scopes.get_mut(self.suites.scope).includes.insert(0, module);
        Some(())
    }

    /// What the suite has under `name`, unless the code around shows a `nearer` meaning.
    pub(super) fn or_in_suite(
        &self,
        nearer: Option<(ScopeId, Term)>,
        name: &str,
    ) -> Option<(ScopeId, Term)> {
        let Some(suite) = self.suite() else { return nearer };
        match nearer {
            Some((scope, _)) if !self.scopes.family(suite).contains(&scope) => nearer,
            _ => self.scopes.find(suite, name),
        }
    }

    /// The value of a fixture that a test calls. It is worked out once, when it is first needed.
    pub(super) fn lazy_fixture(&mut self, callee: &Term, span: Span) -> Option<Term> {
        let Link::Function(number) = callee.link else { return None };
        self.suite().and(self.running.as_ref())?;
        self.fixture_rows(&self.function(callee)?)?;
        if !self.fixtures.contains_key(&number) {
            let value = self.apply(callee, &[], span);
            if value.has_call && !value.is_open {
                self.step(&value, true, span);
            }
            self.fixtures.insert(number, value);
        }
        let value = self.fixtures.get(&number)?.clone();
        self.trace.read.insert(value.id);
        Some(value)
    }
}
