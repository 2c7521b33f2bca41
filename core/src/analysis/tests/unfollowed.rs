//! Edits to code of the test side that no test was followed into.
//!
//! Comparing tests shows the effect of an edit only if the reducer ran what was edited. A runner, an
//! operator or reflection may use a definition that no test names, so an edit to one is not harmless
//! for leaving every assertion as it was.

use super::Sides;
use crate::base::path::ProjectPath;
use crate::engine::language::{Language, Receiver};
use crate::engine::library::File;
use crate::engine::renames::Renames;
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::{Change, Edition, Role};
use crate::prelude::*;

/// Something that a file, a module or a class defines.
struct Definition<'t> {
    /// For what has no name of its own, that of its class.
    name: &'t str,
    node: &'t Node,
    class: Option<&'t Node>,
}

impl Sides {
    /// What changed in the file at `path` that the comparison of the tests does not account for.
    pub(crate) fn unfollowed_edit(&self, change: &Change, path: &ProjectPath) -> Option<String> {
        let (old, new) = (self.before.get(path).ok()?, self.after.get(path).ok()?);
        if self.before.edition < Edition::Second {
            return None;
        }
        let [had, has] = [old, new].map(definitions);
        let renames = core::cell::LazyCell::new(|| Renames::find(change, &self.before));
        let name = self.edited(old, &had, &has).or_else(|| self.added(new, &had, &has));
        let name = name.or_else(|| lost_detail([old, new], [&had, &has], &renames));
        let name = name.or_else(|| redirected_import(old, new, &renames))?;
        Some(if name.is_empty() { "code outside the tests".into() } else { format!("`{name}`") })
    }

    fn edited<'t>(
        &self,
        file: &File,
        had: &[Definition<'t>],
        has: &[Definition],
    ) -> Option<&'t str> {
        let ([followed, _], conventions) =
            (&self.followed, file.parsed.source.language.conventions());
        let is_read_elsewhere = |name: &str| {
            conventions.reads_variable(name)
                // The runner's hooks have a rule of their own.
                || (file.parsed.role == Role::Runner && conventions.test_prefixes.iter().any(|it| name.starts_with(it)))
        };
        let kept = by_name(has);
        let moved = core::cell::LazyCell::new(|| {
            let files = self.changed.iter().filter_map(|path| self.after.get(path).ok());
            files.flat_map(definitions).collect::<Vec<_>>()
        });
        let is_edited = |old: &&Definition| {
            old.node.kind != Kind::Class
                && !followed.contains(old.name)
                && !is_read_elsewhere(old.name)
                && !kept
                    .get(old.name)
                    .is_some_and(|namesakes| namesakes.iter().any(|it| it.node == old.node))
                && (kept.contains_key(old.name) || !moved.iter().any(|it| it.node == old.node))
        };
        had.iter().find(is_edited).map(|it| it.name)
    }

    /// A new member of a class of tests may override what the runner calls, or be a hook.
    fn added<'t>(
        &self,
        file: &File,
        had: &[Definition],
        has: &[Definition<'t>],
    ) -> Option<&'t str> {
        let ([_, followed], known) = (&self.followed, by_name(had));
        let is_added = |new: &&Definition| {
            let Some(class) = new.class.filter(|it| known.contains_key(it.text.as_str())) else {
                return false;
            };
            let is_hook = new.name.starts_with("__")
                || new
                    .node
                    .marks()
                    .iter()
                    .any(|it| it.text.starts_with(char::is_uppercase) || it.kind == Kind::Call);
            let is_known = known.get(new.name).is_some_and(|it| {
                it.iter().any(|old| old.class.is_some_and(|it| it.text == class.text))
            });
            !is_known
                && !followed.contains(new.name)
                && !file.parsed.source.language.conventions().reads_variable(new.name)
                && new.node.kind != Kind::Class
                && (is_hook || !class.bases().is_empty())
        };
        has.iter().find(is_added).map(|it| it.name)
    }
}

fn by_name<'d, 't>(
    definitions: &'d [Definition<'t>],
) -> BTreeMap<&'t str, Vec<&'d Definition<'t>>> {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    definitions.iter().for_each(|it| by_name.entry(it.name).or_default().push(it));
    by_name
}

fn definitions(file: &File) -> Vec<Definition<'_>> {
    let mut all = Vec::new();
    gather(file.parsed.source.language, &file.parsed.tree.children, None, &mut all);
    all
}

fn gather<'t>(
    language: &dyn Language,
    items: &'t [Node],
    class: Option<&'t Node>,
    all: &mut Vec<Definition<'t>>,
) {
    for item in items {
        let node = if item.kind == Kind::Marked { item.body() } else { item };
        let name = match node.kind {
            Kind::Module => {
                gather(language, node.statements(), class, all);
                continue;
            }
            Kind::Class => {
                gather(language, node.statements(), Some(node), all);
                &node.text
            }
            Kind::Function => node.text.rsplit('.').next().unwrap_or_default(),
            Kind::Declare
                if node.target().kind == Kind::Name
                    && language.required(node.value()).is_none() =>
            {
                &node.target().text
            }
            Kind::Call if language.semantics().receiver == Receiver::OfSuite => {
                let is_member = |it: &&Node| it.kind == Kind::Function && !it.text.is_empty();
                let members = node.descendants().filter(is_member);
                all.extend(members.map(|node| Definition { name: &node.text, node, class: None }));
                continue;
            }
            // The statements of a script are run, and show as steps.
            _ if language.semantics().is_script => continue,
            Kind::Call if language.macro_test(node).is_none() => &node.callee().text,
            Kind::Other => class.map_or("", |it| &it.text),
            _ => continue,
        };
        all.push(Definition { name, node, class });
    }
}

/// A definition that lost a type or a modifier, or the file if it did. Those of a function are
/// noted in the tests that run it.
fn lost_detail<'t>(
    files: [&'t File; 2],
    definitions: [&[Definition<'t>]; 2],
    renames: &impl core::ops::Deref<Target = Renames>,
) -> Option<&'t str> {
    let [old_names, new_names] = definitions.map(by_name);
    let is_same_value = |own: &Definition| {
        let has = |names: &BTreeMap<&str, Vec<&Definition>>| {
            names
                .get(own.name)
                .is_some_and(|all| all.iter().any(|it| it.node.children == own.node.children))
        };
        own.node.kind != Kind::Function && has(&old_names) && has(&new_names)
    };
    let details = |file: &'t File, definitions: &[Definition<'t>]| {
        let mut details: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let modules = file.parsed.tree.children.iter().filter(|it| it.kind == Kind::Module);
        let outside = modules.map(Node::body).chain([&file.parsed.tree]).map(|it| ("", it));
        // A constant that has another value is compared by that.
        let own = definitions.iter().filter(|it| it.node.kind == Kind::Class || is_same_value(it));
        let own = own.flat_map(|it| [(it.name, it.node), (it.name, it.node.body())]);
        for (name, node) in outside.chain(own) {
            details.entry(name).or_default().extend(node.detail.split_whitespace());
        }
        details
    };
    let ([old, new], [had, has]) = (files, definitions);
    let (had, mut has) = (details(old, had), details(new, has));
    had.into_iter().find_map(|(name, words)| {
        let left = has.get_mut(name)?;
        let mut take = |word: &str| {
            left.iter().position(|it| *it == word).map(|at| left.swap_remove(at)).is_some()
        };
        let is_kept =
            words.into_iter().take(1024).all(|word| take(word) || take(renames.canonical(word)));
        (!is_kept).then_some(name)
    })
}

/// A name that now comes from another module, or a module that was loaded for its effect and no
/// longer is. A term only knows the last word of its module.
fn redirected_import<'t>(
    old: &'t File,
    new: &File,
    renames: &impl core::ops::Deref<Target = Renames>,
) -> Option<&'t str> {
    let language = old.parsed.source.language;
    let is_import = |it: &&Node| it.kind == Kind::Import && old.parsed.role != Role::Source;
    let has: Vec<_> = new.parsed.tree.children.iter().filter(is_import).collect();
    let is_redirected = |import: &&Node| {
        let (name, module) = (import.target(), import.text.as_str());
        if old.links.modules.contains_key(module) || has.contains(import) {
            return false;
        }
        // Its names may now come from a namesake, as `@Test` may from another version of the runner.
        if import.imported().text == "*" && !module.contains(char::is_uppercase) {
            let is_new = |it: &&&Node| !old.parsed.tree.children.contains(it);
            return has.iter().all(|it| it.text != module)
                && has.iter().filter(is_new).any(|it| language.test_kit().has(&it.text));
        }
        if name.is_named("_") || (name.is_absent() && import.imported().is_absent()) {
            return !words(module).any(|it| renames.places.contains(it));
        }
        has.iter().filter(|it| !name.is_absent() && it.target() == name).any(|it| {
            // What comes before a `:` only says where to look, as in `node:fs`.
            let [from, to] = [module, &it.text].map(|it| {
                let path = it
                    .split_once(':')
                    .filter(|(_, rest)| !rest.starts_with(':'))
                    .map_or(it, |(_, rest)| rest);
                words(path)
                    .filter(|word| language.home(word).is_some() == language.home(module).is_some())
                    .collect::<BTreeSet<_>>()
            });
            language.home(module) == language.home(&it.text)
                && !new.links.modules.contains_key(&it.text)
                && from.symmetric_difference(&to).any(|word| !renames.places.contains(*word))
        })
    };
    old.parsed.tree.children.iter().filter(is_import).find(is_redirected).map(|it| it.text.as_str())
}
