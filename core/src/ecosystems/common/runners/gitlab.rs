//! GitLab's pipelines.

use crate::base::path::ProjectPath;
use crate::engine::commands::{Context, EntryPoint, NOT_BEFORE_MERGE, Scrutiny, Start, Walker};
use crate::engine::runner::{Runner, RunnerFile};
use crate::engine::settings::{Tree, Value, listed};
use crate::prelude::*;

const FILE: &str = ".gitlab-ci.yml";
/// The keys at the top of the file that are not jobs.
const KEYWORDS: &str = "default include stages variables workflow spec image services cache \
    before_script after_script";
/// GitLab's own limit on `extends`, and on nested references.
const MAX_DEPTH: usize = 11;
const MAX_FILES: usize = 150;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| (file.whole == FILE).then_some(RunnerFile::Remote)),
    entry_points: |_, file, _| {
        Vec::from_iter((file.path.as_bytes() == FILE.as_bytes()).then_some(EntryPoint {
            folder: ProjectPath::ROOT,
            start: Start::Folder(walk),
            scrutiny: Scrutiny::Workflow,
        }))
    },
    ..Runner::named("GitLab CI")
};

/// The file, with the local ones that it includes.
#[derive(Default)]
struct Pipeline {
    files: Vec<ProjectPath>,
    /// Each key's definitions, of which the later win.
    keys: BTreeMap<String, Vec<Value>>,
}

impl Pipeline {
    fn include(&mut self, tree: Tree, path: ProjectPath) {
        let is_new = self.files.len() < MAX_FILES && !self.files.contains(&path);
        let text = tree.text(&path).filter(|_| is_new);
        let Some(Ok(document)) = text.map(|it| Value::from_yaml(&it.replace("!reference", "")))
        else {
            return;
        };
        self.files.push(path);
        for item in document.at("include").items() {
            let written = item.get("local").unwrap_or(item).text().trim_start_matches('/');
            let Some(path) = ProjectPath::ROOT.resolve(written) else { continue };
            match written.contains('*') {
                true => (tree.change.trees.files_in(tree.side, &path.parent()).into_iter())
                    .for_each(|path| self.include(tree, path)),
                false => self.include(tree, path),
            }
        }
        for (key, value) in document.entries() {
            self.keys.entry(key.clone()).or_default().push(value.clone());
        }
    }

    /// The definitions of a job and of those that it extends, the weakest first.
    fn layers(&self, job: &str) -> Vec<&Value> {
        let (mut layers, mut pending, mut seen) = (Vec::new(), vec![job], BTreeSet::new());
        while let Some(name) = pending.pop() {
            let own = self.keys.get(name).filter(|_| seen.insert(name)).into_iter().flatten();
            for layer in own.rev() {
                layers.push(layer);
                pending.extend(layer.at("extends").items().iter().map(Value::text));
            }
        }
        layers.reverse();
        layers
    }

    fn get(&self, job: &str, key: &str) -> Option<&Value> {
        self.layers(job).into_iter().rev().find_map(|layer| layer.get(key))
    }

    /// The items of a list, with nested lists and references spelt out.
    fn items<'a>(&'a self, list: Option<&'a Value>) -> Vec<&'a Value> {
        let (mut items, mut pending) = (Vec::new(), Vec::from_iter(list.map(|it| (it, 0))));
        let mut steps = 0..10_000;
        while let Some((item, depth)) = pending.pop().filter(|_| steps.next().is_some()) {
            match item {
                _ if depth > MAX_DEPTH => {}
                Value::List(path)
                    if let [job, key] = path.as_slice()
                        && let Some(target) = self.get(job.text(), key.text()) =>
                {
                    pending.push((target, depth + 1))
                }
                Value::List(inner) => pending.extend(inner.iter().rev().map(|it| (it, depth + 1))),
                _ => items.push(item),
            }
        }
        items
    }

    /// The context inside a job, or inside the `workflow`. `None` if it never starts by itself.
    fn enter(&self, job: &str, outer: &Context) -> Option<Context> {
        let mut context = outer.clone();
        let is_off = |when: &Value| listed("never manual on_failure", when.text());
        let is_allowed = |it: &Value| it.text() == "true" || it.get("exit_codes").is_some();
        let (when, rules) = (self.get(job, "when"), self.items(self.get(job, "rules")));
        let is_running = |rule: &Value| !rule.get("when").or(when).is_some_and(is_off);
        let is_conditional =
            |rule: &Value| ["if", "changes", "exists"].iter().any(|it| rule.get(it).is_some());
        let last = rules.iter().position(|rule| !is_conditional(rule));
        let rules = rules.get(..last.map_or(rules.len(), |it| it + 1)).unwrap_or_default();
        let running: Vec<_> = rules.iter().filter(|rule| is_running(rule)).collect();
        if running.is_empty() && (!rules.is_empty() || when.is_some_and(is_off)) {
            return None;
        }
        let allowed = self.get(job, "allow_failure");
        let may_fail =
            |rule: &&&Value| rule.get("allow_failure").or(allowed).is_some_and(is_allowed);
        context.ignored |= match running.is_empty() {
            true => allowed.is_some_and(is_allowed),
            false => running.iter().all(may_fail),
        };
        let text = |rule: &&Value| rule.leaves().join(" ");
        let exceptions = rules.iter().filter(|rule| !is_running(rule) || may_fail(rule));
        let exceptions = exceptions.filter(|rule| is_conditional(rule)).map(text);
        let excepted = self.get(job, "except").map(Value::leaves).unwrap_or_default();
        let exceptions = exceptions.chain(excepted);
        context.limits.extend(exceptions.map(|it| (format!("except {it}"), BTreeSet::new())));
        let mut only = self.get(job, "only").map(Value::leaves).unwrap_or_default();
        if running.iter().all(|rule| is_conditional(rule)) {
            only.extend(running.iter().map(|rule| text(rule)));
        }
        let is_every_request = |it: &String| {
            let bare = it.replace([' ', '"', '\''], "");
            listed(
                "merge_requests branches if=$CI_PIPELINE_SOURCE==merge_request_event if=$CI_MERGE_REQUEST_IID if=$CI_MERGE_REQUEST_ID if=$CI_COMMIT_BRANCH",
                &bare,
            )
        };
        if !only.is_empty() && !only.iter().any(is_every_request) {
            let is_after_merge = |it: &String| {
                listed("main master tags schedules", it)
                    || ["DEFAULT_BRANCH", "COMMIT_TAG", "schedule"]
                        .iter()
                        .any(|word| it.contains(word))
                        && !it.contains(['!', '|'])
            };
            if only.iter().all(is_after_merge) {
                context.limits.insert(NOT_BEFORE_MERGE.into(), BTreeSet::new());
            }
            let key = if job == "workflow" { "workflow rules" } else { "rules" };
            context.limits.entry(key.into()).or_default().extend(only);
        }
        Some(context)
    }

    /// A job waits for those that it `needs`, and so never starts if one of them does not.
    fn enter_with_needs(&self, job: &str, outer: &Context) -> Option<Context> {
        let (mut pending, mut seen) = (vec![job], BTreeSet::from([job]));
        let mut context = self.enter(job, outer)?;
        while let Some(name) = pending.pop() {
            for need in self.items(self.get(name, "needs")) {
                let needed = need.get("job").unwrap_or(need).text();
                let is_ours =
                    ["optional", "project", "pipeline"].iter().all(|it| need.get(it).is_none());
                if is_ours && self.keys.contains_key(needed) && seen.insert(needed) {
                    context.limits = self.enter(needed, &context)?.limits;
                    pending.push(needed);
                }
            }
        }
        Some(context)
    }
}

fn walk(walker: &mut Walker, folder: &ProjectPath) {
    let mut pipeline = Pipeline::default();
    pipeline.include(walker.tree, folder.join(FILE));
    let context = Context { via: pipeline.files.clone(), ..Context::default() };
    let Some(context) = pipeline.enter("workflow", &context) else { return };
    for job in pipeline.keys.keys().filter(|it| !it.starts_with('.') && !listed(KEYWORDS, it)) {
        let Some(mut context) = pipeline.enter_with_needs(job, &context) else { continue };
        context.job = format!("{FILE} {job}");
        let own = pipeline.layers(job).into_iter().map(|layer| layer.at("variables"));
        for (name, value) in
            pipeline.layers("variables").into_iter().chain(own).flat_map(Value::entries)
        {
            context
                .variables
                .insert(name.clone(), value.get("value").unwrap_or(value).text().into());
        }
        let usual =
            pipeline.get("default", "before_script").or(pipeline.layers("before_script").pop());
        let scripts = [pipeline.get(job, "before_script").or(usual), pipeline.get(job, "script")];
        let lines = scripts.into_iter().flat_map(|it| pipeline.items(it)).map(Value::text);
        let script = Vec::from_iter(["set -eo pipefail"].into_iter().chain(lines)).join("\n");
        context.limits_on_verdict.extend(super::ah::choices_of_commits(&script));
        walker.script(&script, &context);
    }
}
