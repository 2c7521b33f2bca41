//! JUnit XML. Only `testcase` elements count, wherever they are; the totals above them often lie.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::attempts::{self, Retried};
use super::{Case, TestOutcome, Unreadable, kept};
use crate::prelude::*;

/// What runners call their outermost suite, if their tests go by titles, which two may share, and
/// they write one record for a test however often they try it.
const RECORD_ONCE: &[&str] = &["Mocha Tests", "jest tests", "vitest tests", "bun test", "rspec"];
/// node:test is such a runner too, and gives every test this class.
const NODE_CLASS: &str = "test";

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut state = State::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => state.open(&element),
            Ok(Event::End(_)) => state.close(),
            Ok(Event::Text(text)) => state.print(&text.into_inner()),
            Ok(Event::CData(text)) => state.print(&text.into_inner()),
            Ok(Event::GeneralRef(name)) => state.print(&plain(&format!("&{};", name.into_inner()))),
            Ok(Event::Eof) => return state.finish(),
            Ok(_) => {}
            Err(quick_xml::Error::Syntax(cause)) => {
                return Err(Unreadable::CutOff(cause.to_string()));
            }
            Err(cause) => return Err(Unreadable::Malformed(kept(&cause.to_string()))),
        }
    }
}

/// Resolves character references and XML's own five entities. Any other is left as it is written.
fn plain(text: &str) -> String {
    unescape(text).map_or_else(|_| text.into(), String::from)
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).flatten().find(|each| each.key.as_ref() == name);
    found.map(|found| kept(&plain(&found.value))).unwrap_or_default()
}

/// An element that is open. Each number is an index into the cases.
#[derive(Clone, Copy)]
enum Open {
    Suite,
    Case(usize),
    Failure(usize),
    Other,
}

struct Suite {
    name: String,
    /// How many suites were opened before it.
    number: usize,
}

/// The records that may be attempts at the same tests: those that stand together in one suite.
#[derive(Clone, Copy)]
struct Batch {
    suite: Option<usize>,
    /// `None` if each record is a test of its own.
    retried: Option<Retried>,
    records: usize,
}

#[derive(Default)]
struct State {
    cases: Vec<Case>,
    batches: Vec<Batch>,
    open: Vec<Open>,
    suites: Vec<Suite>,
    suites_seen: usize,
    /// The last case that node:test marked as to do. It reports a failure there that does not count.
    to_do: Option<usize>,
}

impl State {
    fn open(&mut self, element: &BytesStart) {
        let opened = match (element.local_name().as_ref(), self.open.last().copied()) {
            ("testsuite" | "testsuites", _) => {
                self.suites
                    .push(Suite { name: attribute(element, "name"), number: self.suites_seen });
                self.suites_seen += 1;
                Open::Suite
            }
            ("testcase", _) => Open::Case(self.add(self.case(element))),
            ("failure", Some(Open::Case(index))) if self.to_do == Some(index) => Open::Other,
            ("failure" | "error", Some(Open::Case(index))) => self.fail(index, element),
            ("failure" | "error", Some(Open::Suite)) => {
                let index = self.add(Case::new(self.suite(), "", TestOutcome::Broken));
                self.fail(index, element)
            }
            ("skipped", Some(Open::Case(index))) => {
                self.to_do = (attribute(element, "type") == "todo").then_some(index);
                self.worsen(index, TestOutcome::Skipped)
            }
            (
                "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" | "rerun",
                Some(Open::Case(index)),
            ) => self.worsen(index, TestOutcome::Flaky),
            _ => Open::Other,
        };
        self.open.push(opened);
    }

    fn suite(&self) -> &str {
        self.suites.last().map_or("", |suite| &suite.name)
    }

    /// Returns the case's index.
    fn add(&mut self, case: Case) -> usize {
        let (suite, retried) = (self.suites.last().map(|suite| suite.number), self.retried(&case));
        match self.batches.last_mut().filter(|batch| batch.suite == suite) {
            Some(batch) => batch.records += 1,
            None => self.batches.push(Batch { suite, retried, records: 1 }),
        }
        self.cases.push(case);
        self.cases.len() - 1
    }

    fn retried(&self, case: &Case) -> Option<Retried> {
        match self.suites.iter().map(|suite| &*suite.name).find(|name| !name.is_empty()) {
            Some("pytest" | "pytest tests") => Some(Retried::AsBlank),
            Some(outermost) if RECORD_ONCE.contains(&outermost) => None,
            _ => (case.identity.scope != NODE_CLASS).then_some(Retried::AsFailure),
        }
    }

    fn case(&self, element: &BytesStart) -> Case {
        let outcome = match attribute(element, "status").to_ascii_lowercase().as_str() {
            "failed" | "fail" | "failure" | "error" | "errored" => TestOutcome::Failed,
            "skipped" | "disabled" | "notrun" | "pending" => TestOutcome::Skipped,
            _ => TestOutcome::Passed,
        };
        let class = attribute(element, "classname");
        let scope = if class.is_empty() { self.suite() } else { &class };
        let mut case = Case::new(scope, &attribute(element, "name"), outcome);
        case.identity.file = attribute(element, "file");
        case
    }

    fn worsen(&mut self, index: usize, outcome: TestOutcome) -> Open {
        if let Some(case) = self.cases.get_mut(index) {
            case.outcome = case.outcome.max(outcome);
        }
        Open::Other
    }

    fn fail(&mut self, index: usize, element: &BytesStart) -> Open {
        let message = attribute(element, "message");
        // pytest reports a module that it cannot import as a test.
        let unloaded = message == "collection failure";
        self.worsen(index, if unloaded { TestOutcome::Broken } else { TestOutcome::Failed });
        if let Some(case) = self.cases.get_mut(index) {
            case.faults += 1;
            if !message.is_empty() {
                case.print_line(&message);
            }
        }
        Open::Failure(index)
    }

    fn print(&mut self, text: &str) {
        if let Some(&Open::Failure(index)) = self.open.last()
            && let Some(case) = self.cases.get_mut(index)
        {
            case.print(text);
        }
    }

    fn close(&mut self) {
        if let Some(Open::Suite) = self.open.pop() {
            self.suites.pop();
        }
    }

    fn finish(self) -> Result<Vec<Case>, Unreadable> {
        if !self.open.is_empty() {
            return Err(Unreadable::CutOff("it ends inside an element".into()));
        }
        if self.suites_seen == 0 {
            return Err(Unreadable::Malformed("it has no `testsuite` element".into()));
        }
        let mut records = self.cases.into_iter();
        let fold = |batch: &Batch| {
            let records = records.by_ref().take(batch.records);
            match batch.retried {
                Some(retried) => attempts::fold(records, retried),
                None => records.collect(),
            }
        };
        Ok(self.batches.iter().flat_map(fold).collect())
    }
}
