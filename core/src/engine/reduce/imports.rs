//! Files, modules, and the imports between them.

use super::declarations::{namespace, own_instance};
use super::flow::Reach;
use super::scopes::ScopeId;
use super::{Frame, Reducer};
use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::engine::imports::module_words;
use crate::engine::language::Receiver;
use crate::engine::library::File;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Link, Term};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    /// Runs a file's top level, once.
    pub(super) fn load(&mut self, file: &'a File) -> ScopeId {
        if let Some(&scope) = self.modules.get(&file.parsed.source.path) {
            return scope;
        }
        let scope = self.scopes.open(None);
        self.modules.insert(&file.parsed.source.path, scope);
        // A module stays loaded after the test or branch that first imported it.
        let (journal, running) = (core::mem::take(&mut self.scopes.journal), self.running.take());
        let exits = self.flow.exits.len();
        self.within(Frame::new(file, scope), |reducer| {
            let companions: Vec<_> =
                file.links.companions.iter().filter_map(|it| reducer.load_path(it)).collect();
            reducer.scopes.get_mut(scope).includes = companions;
            if reducer.semantics.receiver == Receiver::OfCall {
                let context = reducer.scopes.open(None);
                reducer.scopes.set(scope, "this", own_instance(context));
            }
            reducer.members(&file.parsed.tree.children);
        });
        self.flow.land(exits, Reach::Function);
        (self.scopes.journal, self.running) = (journal, running);
        scope
    }

    pub(super) fn load_path(&mut self, path: &ProjectPath) -> Option<ScopeId> {
        let file = self.library.get(path).ok().filter(|_| self.spend(1))?;
        self.depth += 4;
        let scope = self.load(file);
        self.depth -= 4;
        Some(scope)
    }

    fn linked_module(&mut self, name: &str) -> Option<ScopeId> {
        self.load_path(self.frame.file.links.modules.get(name)?)
    }

    pub(super) fn module(&mut self, node: &'a Node) {
        let Some(tree) = self.language.module_tree() else { return };
        let outer = self.frame.scope;
        if node.body().is_absent() {
            // A module with tests of its own is run as a file of its own.
            let path = self.frame.file.links.modules.get(&node.text);
            let helpers =
                path.filter(|it| self.library.get(it).is_ok_and(|it| it.parsed.role != Role::Test));
            if let Some(scope) = helpers.and_then(|path| self.load_path(path)) {
                self.scopes.set(outer, &node.text, namespace(scope));
                if tree.is_opened(node) {
                    self.scopes.get_mut(outer).includes.push(scope);
                }
            }
            return;
        }
        let (marks, scope) = (self.mark_terms(node), self.scopes.open(Some(outer)));
        self.scopes.get_mut(scope).marks = marks;
        self.scopes.get_mut(outer).members.push((node.text.clone(), scope));
        if tree.is_named(node) {
            self.scopes.set(outer, &node.text, namespace(scope));
        }
        self.frame.scope = scope;
        self.members(node.statements());
        self.frame.scope = outer;
    }

    pub(super) fn import(&mut self, node: &'a Node) {
        let (module, local, member) = (node.text.as_str(), node.target(), node.imported());
        let scope = self.frame.scope;
        if member.text == "*" {
            match self.test_side_module(module) {
                Some(included) => self.scopes.get_mut(scope).includes.push(included),
                None => self.scopes.get_mut(scope).wildcards.push(module.into()),
            }
            return;
        }
        let file =
            self.language.submodule(module, &member.text).and_then(|it| self.linked_module(&it));
        let whole = self.module_value(module);
        let value = match (file, member.text.as_str(), &whole.link) {
            (_, "", _) => whole,
            (Some(file), ..) => self.file_value(file, &member.text),
            (_, name, Link::Namespace(module))
                if let Some((_, lazy)) = self.scopes.member(*module, name) =>
            {
                lazy
            }
            (_, "default", _) => whole,
            (_, name, Link::Namespace(_)) => self.imported(module, name),
            // A name from a parent module is in scope already, if it is the test side's.
            (_, name, _)
                if self.language.module_tree().is_some_and(|tree| tree.is_outer(module))
                    && let Some((_, own)) = self.scopes.find(scope, name) =>
            {
                own
            }
            (_, name, _) => self.member(whole, name),
        };
        // `import a.b` binds `a`.
        match local.text.split_once('.') {
            Some((first, _)) if !value.is_open => {
                self.scopes.set(scope, first, Term::leaf(Kind::Import, first))
            }
            Some(_) => {
                let mut names = local.text.rsplit('.');
                let first = names.next_back().unwrap_or_default();
                let wrap = |inner, name| {
                    Term::new(
                        Kind::Map,
                        "",
                        [Term::new(Kind::Pair, "", [Term::string(name), inner])],
                    )
                };
                self.scopes.set(scope, first, names.fold(value, wrap));
            }
            None if local.is_absent() => {}
            None => self.scopes.set(scope, &local.text, value),
        }
    }

    /// A helper that is named with its module and no import, as in `crate::kit::check`.
    pub(super) fn by_full_path(&mut self, module: &Term, name: &str) -> Option<Term> {
        let may_be_path = matches!(module.kind, Kind::Name | Kind::Member) && !module.has_call;
        self.language.module_tree().filter(|_| may_be_path)?;
        let is_it = |path: &&ProjectPath| module_words(path).last() == Some(&module.text);
        let scope = self.load_path(self.frame.file.links.companions.iter().find(is_it)?)?;
        let (owner, value) = self.scopes.member(scope, name)?;
        Some(self.force(owner, name, value))
    }

    /// What importing the file called `name` gives.
    fn file_value(&mut self, file: ScopeId, name: &str) -> Term {
        let class =
            self.scopes.get(file).values.get(name).filter(|_| self.semantics.file_is_its_class);
        class.cloned().unwrap_or_else(|| namespace(file))
    }

    fn test_side_module(&mut self, module: &str) -> Option<ScopeId> {
        let last = module.rsplit(['.', ':']).next().unwrap_or_default();
        let value = match self.linked_module(module) {
            Some(file) => self.file_value(file, last),
            None if self.language.module_tree().is_some() => {
                self.scopes.find(self.frame.scope, last)?.1
            }
            None => return None,
        };
        if let Link::Namespace(scope) = value.link { Some(scope) } else { None }
    }

    /// What importing or requiring a whole module gives.
    fn module_value(&mut self, module: &str) -> Term {
        match self.test_side_module(module) {
            Some(scope) => namespace(scope),
            None => self.language.module_value(&self.frame.file.parsed.source.path, module),
        }
    }

    pub(super) fn require(&mut self, module: &str) -> Term {
        let whole = self.module_value(module);
        let Link::Namespace(scope) = whole.link else { return whole };
        self.scopes.get(scope).values.get("default").cloned().unwrap_or(whole)
    }
}
