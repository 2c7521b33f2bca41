//! pytest's hooks.

use super::super::project::Project;
use super::super::setting::listed;
use super::super::vocabulary::Tool;
use super::python::{Names, patch_of_project};
use super::{Reading, contains, is_success};
use crate::base::path::ProjectPath;
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// Hooks that prepare or print, and so are harmless unless they show a sign.
const QUIET_HOOKS: &str = "addoption configure unconfigure report_header terminal_summary \
    assertrepr_compare make_parametrize_id sessionstart sessionfinish report_collectionfinish \
    runtest_logstart runtest_logfinish warning_recorded html_report_title addhooks";
/// Hooks that take over from pytest by returning a value.
const OVERRIDING_HOOKS: &str =
    "pyfunc_call runtest_protocol runtestloop cmdline_main collection report_teststatus";
/// The attributes that hold a result, or the test itself.
pub(super) const RESULTS: &str =
    "outcome exitstatus testsfailed wasxfail excinfo _excinfo obj _obj runtest";

pub(super) struct Hook<'a> {
    project: &'a Project<'a>,
    names: &'a Names,
    /// Without `pytest_`.
    pub(super) name: &'a str,
    /// The hook, and then the file's functions and constants that it uses.
    parts: Vec<&'a Node>,
}

impl<'a> Hook<'a> {
    /// A hook may also be named by `specname`, assigned or imported.
    pub(super) fn of(
        project: &'a Project<'a>,
        node: &'a Node,
        root: &'a Node,
        names: &'a Names,
    ) -> Option<Self> {
        let (first, second) = (node.child(0), node.child(1));
        let name = match node.kind {
            Kind::Function if !contains(first, |mark| mark.text == "fixture") => {
                let given = first.descendants().find(|mark| mark.text == "specname");
                given.map_or(&node.text, |given| &given.child(0).text)
            }
            Kind::Declare if matches!(second.kind, Kind::Function | Kind::Name) => &first.text,
            Kind::Import if !second.is_absent() => &first.text,
            _ => return None,
        };
        let name = name.strip_prefix("pytest_").filter(|name| *name != "plugins")?;
        let definition = |node: &'a Node| match node.kind {
            Kind::Function | Kind::Class => Some((&node.text, node)),
            Kind::Declare => Some((&node.child(0).text, node)),
            _ => None,
        };
        let others = root.children.iter().filter(|other| !core::ptr::eq(*other, node));
        let mut unused: BTreeMap<_, _> = others.filter_map(definition).collect();
        let (mut parts, mut pending) = (Vec::new(), vec![node]);
        while let Some(part) = pending.pop() {
            parts.push(part);
            let used = part.descendants().filter(|node| node.kind == Kind::Name);
            pending.extend(used.filter_map(|name| unused.remove(&name.text)));
        }
        Some(Self { project, names, name, parts })
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().flat_map(|part| part.descendants())
    }

    pub(super) fn read(&self, reading: &mut Reading) {
        let (hook, earlier) = (format!("`pytest_{}`", self.name), reading.signs.len());
        let spares_baseline = core::cell::LazyCell::new(|| self.only_concerns_new_marks());
        for node in self.nodes() {
            patch_of_project(self.project, node, self.names, reading);
            if self.decides(node) {
                reading.rigs(node, format!("{hook} decides the result in place of the tests"));
            } else if self.leaves_out(node) && !*spares_baseline {
                reading.narrows(node, format!("{hook} leaves out tests"));
            } else if self.skips(node) && !*spares_baseline {
                reading.narrows(node, format!("{hook} skips tests"));
            }
        }
        let reaches_in = |node: &Node| {
            listed("pluginmanager args _inicache inicfg __dict__ exit setattr", &node.text)
        };
        let is_defined_here = self.parts.first().is_some_and(|hook| hook.kind == Kind::Function);
        let is_quiet =
            listed(QUIET_HOOKS, self.name) && is_defined_here && !self.nodes().any(reaches_in);
        if !is_quiet || reading.signs.len() > earlier {
            reading.watches(&self.parts, format!("{hook} changed, and it has a say in what runs"));
        }
    }

    fn decides(&self, node: &Node) -> bool {
        let (first, second) = (node.child(0), node.child(1));
        match node.kind {
            Kind::Declare | Kind::Assign => {
                first.kind == Kind::Member
                    && listed(RESULTS, &first.text)
                    && !listed("failed 1 TESTS_FAILED", &second.text)
            }
            Kind::Call => match self.names.called(node).as_str() {
                "setattr" => listed(RESULTS, &node.child(2).text),
                "sys.exit" | "exit" | "SystemExit" => is_success(second),
                "pytest.exit" => node.arguments().iter().skip(1).any(is_success),
                _ => first.text == "force_result",
            },
            Kind::Return if listed(OVERRIDING_HOOKS, self.name) => {
                let runs_test = |part: &Node| {
                    part.kind == Kind::Call
                        && listed("run run_until_complete obj runtestprotocol", &part.child(0).text)
                };
                matches!(first.kind, Kind::Constant | Kind::Number | Kind::List)
                    && is_truthy(first)
                    && !self.nodes().any(runs_test)
            }
            Kind::Try if listed("runtest_call pyfunc_call", self.name) => second
                .children
                .iter()
                .any(|handler| !contains(handler, |part| part.kind == Kind::Throw)),
            _ => false,
        }
    }

    fn leaves_out(&self, node: &Node) -> bool {
        let (first, second) = (node.child(0), node.child(1));
        let is_of_items = self.name.starts_with("collection") && first.child(0).text == "items";
        match node.kind {
            Kind::Declare | Kind::Assign if is_of_items && first.kind == Kind::Index => {
                // Lists that are added together may be the same tests in another order.
                let is_sorted = listed("sorted reversed", &second.child(0).text)
                    && second.child(1).kind == Kind::Name;
                second.kind != Kind::Binary && !is_sorted
            }
            Kind::Declare | Kind::Assign => {
                first.child(0).text == "option"
                    && listed(
                        "keyword markexpr deselect ignore ignore_glob collectonly",
                        &first.text,
                    )
            }
            Kind::Call => is_of_items && listed("remove pop clear", &first.text),
            Kind::Other => is_of_items && node.text == "delete",
            Kind::Return => self.name == "ignore_collect" && is_truthy(first),
            _ => false,
        }
    }

    fn skips(&self, node: &Node) -> bool {
        (node.kind == Kind::Member
            && node.child(0).text == "mark"
            && listed("skip skipif xfail", &node.text))
            || listed("pytest.skip pytest.xfail", &self.names.called(node))
            || (node.child(0).text == "add_marker"
                && node.child(1).kind == Kind::Text
                && listed("skip xfail", &node.child(1).text))
    }

    /// Whether it picks tests by marks that no baseline test has.
    fn only_concerns_new_marks(&self) -> bool {
        let marks = self.nodes().filter_map(|node| match node.kind {
            Kind::Binary if node.text == "in" && node.child(1).text == "keywords" => {
                Some(node.child(0))
            }
            Kind::Call if listed("get_closest_marker iter_markers", &node.child(0).text) => {
                node.child(1).descendants().find(|part| part.kind == Kind::Text)
            }
            _ => None,
        });
        let is_new = |mark: &Node| {
            !self.project.baseline_tests_mention(&ProjectPath::ROOT, Tool::Pytest, &mark.text)
        };
        let mut marks = marks.peekable();
        marks.peek().is_some() && marks.all(|mark| mark.kind == Kind::Text && is_new(mark))
    }
}

fn is_truthy(value: &Node) -> bool {
    !value.is_absent() && !listed("null false", &value.text)
}
