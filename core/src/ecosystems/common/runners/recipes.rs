//! Makefiles and justfiles: their variables, and each target's recipe.

use alloc::borrow::Cow;

use crate::base::path::ProjectPath;
use crate::engine::commands::names_variables_file;
use crate::engine::settings::{Tree, listed};
use crate::prelude::*;

const MAX_INCLUDES: usize = 16;
const MAX_EXPANSIONS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Recipes {
    pub(super) files: Vec<ProjectPath>,
    variables: BTreeMap<String, String>,
    own: Vec<Own>,
    /// The names of those that recipes get as variables of their environment.
    exported: BTreeSet<String>,
    /// The names of those that are assigned under a condition.
    conditional: BTreeSet<String>,
    /// It leaves a variable that it does not define as it is written.
    keeps_undefined: bool,
    /// It gives recipes more variables than [`Self::exports`] tells, or takes some away.
    pub(super) has_unread_exports: bool,
    pub(super) targets: BTreeMap<String, Target>,
    pub(super) first: Option<String>,
}

/// A variable for one target and those that it needs.
#[derive(Clone)]
struct Own {
    target: String,
    name: String,
    value: String,
    adds: bool,
}

#[derive(Clone, Default)]
pub(super) struct Target {
    pub(super) needs: Vec<String>,
    /// It has variables of its own in its environment.
    pub(super) has_exports: bool,
    /// Each line, with the conditional that it stands in.
    pub(super) lines: Vec<(String, String)>,
}

impl Recipes {
    pub(super) fn read(tree: Tree, path: &ProjectPath) -> Option<Self> {
        let mut recipes = Self::default();
        recipes.variables.insert("MAKE".into(), "make".into());
        recipes.include(tree, path, &path.parent());
        (!recipes.files.is_empty()).then_some(recipes)
    }

    fn include(&mut self, tree: Tree, path: &ProjectPath, folder: &ProjectPath) {
        let Some(text) = tree.text(path).filter(|_| self.files.len() < MAX_INCLUDES) else {
            return;
        };
        self.files.push(path.clone());
        let is_just = path.name().ends_with(b"ustfile");
        let (mut current, mut conditions) = (Vec::<String>::new(), Vec::new());
        let mut fresh = false;
        for line in text.replace("\\\n", " ").lines() {
            if line.starts_with('\t') || (is_just && line.starts_with(' ')) {
                self.add_line(&current, line, &conditions.join(" "), core::mem::take(&mut fresh));
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
            self.has_unread_exports |= is_unread_export(line, is_just);
            if let Some((head, _)) = line.split_once('=').filter(|_| !conditions.is_empty()) {
                self.conditional.extend(assigned_name(head).map(String::from));
            }
            match word {
                "export" if !rest.contains('=') => {
                    self.exported.extend(rest.split_whitespace().map(String::from))
                }
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditions.push(line),
                "else" => conditions.last_mut().into_iter().for_each(|last| *last = line),
                "endif" => drop(conditions.pop()),
                "include" | "-include" => {
                    for path in
                        self.expand(rest).split_whitespace().filter_map(|n| folder.resolve(n))
                    {
                        self.include(tree, &path, folder);
                    }
                }
                _ => {
                    if let Some((targets, inline)) = self.define(line, is_just) {
                        (current, fresh) = (targets, inline.is_empty());
                        if !fresh {
                            self.add_line(&current, inline, "", true);
                        }
                    }
                }
            }
        }
    }

    /// A later recipe for a target takes the place of the earlier.
    fn add_line(&mut self, targets: &[String], line: &str, condition: &str, is_first: bool) {
        for name in targets {
            let lines = &mut self.targets.entry(name.clone()).or_default().lines;
            if is_first && condition.is_empty() {
                lines.clear();
            }
            lines.push((line.trim().into(), condition.into()));
        }
    }

    /// Takes in an assignment or a rule. For a rule, gives its targets and what follows its `;`.
    fn define<'a>(&mut self, line: &'a str, is_just: bool) -> Option<(Vec<String>, &'a str)> {
        let is_rule = |head: &str| {
            head.trim_end_matches(':').contains(':') || (is_just && !head.ends_with(':'))
        };
        if let Some((head, value)) = line.split_once('=').filter(|(head, _)| !is_rule(head)) {
            let name = assigned_name(head)?;
            let value = if is_just { value.trim().trim_matches(['"', '\'']) } else { value.trim() };
            self.exported.extend(head.starts_with("export ").then(|| name.into()));
            let known = self.variables.entry(name.into()).or_default();
            match head.chars().last() {
                Some('+') => known.extend([" ", value]),
                Some('?') if !known.is_empty() => {}
                _ => *known = value.into(),
            }
            return None;
        }
        let (head, tail) = line.split_once(':')?;
        let (needs, inline) = tail.trim_start_matches(':').split_once(';').unwrap_or((tail, ""));
        if let Some((_, value)) = needs.split_once('=').filter(|_| !is_just) {
            let name = needs.split(['=', ':', '+', '?']).next()?.split_whitespace().last()?;
            let adds = needs.contains("+=");
            if needs.trim_start().starts_with("export ") {
                self.note_exports_of(&self.expand(head));
            }
            let own = |target: &str| Own {
                target: target.into(),
                name: name.into(),
                value: value.into(),
                adds,
            };
            self.own.extend(self.expand(head).split_whitespace().map(own));
            return None;
        }
        let has_exports = is_just && head.contains('$');
        let (head, needs) = (self.expand(head), self.expand(needs));
        let names = head.split_whitespace().take(if is_just { 1 } else { usize::MAX });
        let names: Vec<String> = names.map(|name| name.trim_start_matches('@').into()).collect();
        for name in &names {
            let target = self.targets.entry(name.clone()).or_default();
            target.has_exports |= has_exports;
            target.needs.extend(needs.split_whitespace().map(String::from));
            if self.first.is_none() && !name.starts_with('.') {
                self.first = Some(name.clone());
            }
        }
        Some((names, inline))
    }

    fn note_exports_of(&mut self, targets: &str) {
        self.has_unread_exports |= targets.contains(['%', '$']);
        for name in targets.split_whitespace().filter(|it| !it.contains(['%', '$'])) {
            self.targets.entry(name.into()).or_default().has_exports = true;
        }
    }

    /// With the variables that are set for `target`. Those for a pattern are taken to be for all.
    pub(super) fn within(&self, target: &str) -> Cow<'_, Self> {
        let mut recipes = Cow::Borrowed(self);
        let applies = |it: &&Own| it.target == target || it.target.contains(['%', '$']);
        for Own { target, name, value, adds } in self.own.iter().filter(applies) {
            let recipes = recipes.to_mut();
            recipes.own.retain(|it| it.target != *target);
            let known = recipes.variables.entry(name.clone()).or_default();
            *known = if *adds { format!("{known} {value}") } else { value.trim().into() };
        }
        recipes
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.own.retain(|it| it.name != name);
        self.variables.insert(name.into(), value.into());
    }

    /// The variables that reach a runner through its environment.
    pub(super) fn environment(&self) -> impl Iterator<Item = (String, String)> {
        let exported = |name: &&String| listed("PYTEST_ADDOPTS GOFLAGS NODE_OPTIONS", name);
        self.variables
            .keys()
            .filter(exported)
            .map(|name| (name.clone(), self.expand(&format!("$({name})"))))
    }

    /// A value that only a run can tell keeps a `$`.
    pub(super) fn exports(&self) -> BTreeMap<String, String> {
        let is_sure = |(name, _): &(&String, _)| {
            !self.exported.is_empty() && !self.conditional.contains(*name)
        };
        let sure = self
            .variables
            .iter()
            .filter(is_sure)
            .map(|(name, value)| (name.clone(), value.clone()));
        let here = ["CURDIR", "PWD"].map(|name| (name.into(), "$$PWD".into()));
        let variables = here.into_iter().chain(sure).collect();
        let known = Self { variables, keeps_undefined: true, ..Self::default() };
        let with_value = |name: &String| (name.clone(), known.expand(&format!("$({name})")));
        self.exported.iter().map(with_value).collect()
    }

    fn has_flag(&self, letter: char, long: &str) -> bool {
        let flags = self.variables.get("MAKEFLAGS").map_or("", String::as_str);
        let is_short = |flag: &str| !flag.starts_with("--") && flag.contains(letter);
        flags.split_whitespace().any(|flag| flag == long || is_short(flag))
    }

    pub(super) fn ignores_failures(&self, target: &str) -> bool {
        let covers = |special: &Target| {
            special.needs.is_empty() || special.needs.iter().any(|n| n == target)
        };
        self.targets.get(".IGNORE").is_some_and(covers) || self.has_flag('i', "--ignore-errors")
    }

    /// Whether make would run no recipe at all.
    pub(super) fn is_idle(&self) -> bool {
        let is_shell = |shell: &String| shell.contains("sh") || shell.contains('$');
        self.has_flag('n', "--dry-run") || !self.variables.get("SHELL").is_none_or(is_shell)
    }

    pub(super) fn is_phony(&self, target: &str) -> bool {
        self.targets
            .get(".PHONY")
            .is_some_and(|phony| phony.needs.iter().any(|name| name == target))
    }

    /// A variable that the file leaves to its caller is empty, and so is a message.
    fn value(&self, name: &str) -> Option<&str> {
        let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let is_empty = is_name || name.starts_with("info ") || name.starts_with("warning ");
        match self.variables.get(name) {
            Some(value) => (value.len() < 4096).then_some(value),
            None => (is_empty && !self.keeps_undefined).then_some(""),
        }
    }

    /// Puts in variables, and leaves make's functions as they are written.
    pub(super) fn expand(&self, text: &str) -> String {
        let (mut done, mut rest) = (String::new(), text.replace("$$", "\0"));
        for _ in 0..MAX_EXPANSIONS {
            let starts = [("$(", ")"), ("${", "}"), ("{{", "}}")];
            let found =
                starts.iter().filter_map(|&(open, close)| Some((rest.find(open)?, close))).min();
            let Some((before, after)) = found.and_then(|(at, _)| rest.split_at_checked(at)) else {
                break;
            };
            let (open, inner) = after.split_at_checked(2).unwrap_or((after, ""));
            let value = found
                .and_then(|(_, close)| inner.split_once(close))
                .and_then(|(name, tail)| Some(format!("{}{tail}", self.value(name.trim())?)));
            done.extend([before, if value.is_some() { "" } else { open }]);
            rest = value.unwrap_or_else(|| inner.into()).replace("$$", "\0");
        }
        (done + &rest).replace('\0', "$")
    }
}

/// `head` is what stands before the `=`.
fn assigned_name(head: &str) -> Option<&str> {
    head.trim_end_matches([':', '?', '+', ' ']).rsplit(' ').next()
}

/// Whether a line outside the recipes changes their environment, other than by a name and a value.
fn is_unread_export(line: &str, is_just: bool) -> bool {
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    match word {
        "export" if is_just => {
            let value = rest.split_once(":=").map_or("", |(_, value)| value.trim());
            !value.starts_with(['"', '\'']) || value.matches(['"', '\'']).count() != 2
        }
        "export" => rest.is_empty(),
        "set" => is_just && (rest.starts_with("dotenv") || rest.starts_with("export")),
        "include" | "-include" | "sinclude" => rest.split_whitespace().any(names_variables_file),
        "unexport" | "import" | "import?" => true,
        _ => word.starts_with(".EXPORT_ALL_VARIABLES") || word.starts_with("[env("),
    }
}
