//! The Test Anything Protocol, with indented subtests, which come before the line of their parent.

use super::attempts::Retried;
use super::{Case, TestOutcome, Unreadable, kept};
use crate::prelude::*;

/// Subtests nested deeper than this do not get the names of their outer suites.
const MAX_DEPTH: usize = 32;

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    // Where tests print to the same stream, a line of theirs may start with `ok`. The plan tells.
    read_points(text, Points::All)
        .or_else(|fault| read_points(text, Points::InSequence).map_err(|_| fault))
}

/// Which of the outermost lines that look like test points are taken for such.
#[derive(Clone, Copy, PartialEq)]
enum Points {
    All,
    InSequence,
}

fn read_points(text: &str, points: Points) -> Result<Vec<Case>, Unreadable> {
    let mut stream = Stream::default();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if let Some(mut point) = Point::parse(content) {
            if lines.next_if(|next| next.trim() == "---").is_some() {
                let inside = |next: &&str| {
                    next.is_empty() || next.bytes().take(indent + 1).all(|byte| byte == b' ')
                };
                while let Some(detail) = lines.next_if(inside).filter(|next| next.trim() != "...") {
                    point.add_detail(detail.get(indent..).unwrap_or(detail));
                }
            }
            if points == Points::All || indent > 0 || stream.is_in_sequence(&point) {
                stream.add(point, indent);
            }
        } else if let Some(reason) = content.strip_prefix("Bail out!") {
            stream.cases.push(Case::new("", &format!("bailed out:{reason}"), TestOutcome::Broken));
            return Ok(stream.cases);
        } else if let Some(count) = plan(line) {
            stream.planned = Some(stream.planned.unwrap_or(0).saturating_add(count));
            (stream.number, stream.previous) = (0, None);
        }
    }
    match (stream.planned, stream.outermost) {
        (None, 0) => Err(Unreadable::Missing),
        (None, _) => Err(Unreadable::CutOff("it has no plan line".into())),
        (Some(planned), seen) if planned == seen => Ok(stream.cases),
        (Some(planned), seen) => {
            Err(Unreadable::CutOff(format!("it plans {planned} tests and has {seen}")))
        }
    }
}

fn plan(line: &str) -> Option<usize> {
    line.strip_prefix("1..")?.split('#').next()?.trim().parse().ok()
}

#[derive(Default)]
struct Stream {
    cases: Vec<Case>,
    /// The indent of each run of subtests that awaits its parent, and where in `cases` it starts.
    awaiting: Vec<(usize, usize)>,
    /// Summed, since several programs may print to one stream.
    planned: Option<usize>,
    outermost: usize,
    /// That of the last outermost point since a plan.
    number: usize,
    /// The indent and number of the point before, if that is the last of `cases`.
    previous: Option<(usize, usize)>,
}

impl Stream {
    /// A failure counts even if a printed line has just taken its number.
    fn is_in_sequence(&self, point: &Point) -> bool {
        point.number == Some(self.number.saturating_add(1))
            || (point.number == Some(self.number) && point.case.outcome.is_failure())
    }

    fn add(&mut self, Point { case, number, is_suite }: Point, indent: usize) {
        // Two tests of one title have two numbers, and two attempts at one test have the same.
        let place = number.filter(|_| !is_suite).map(|number| (indent, number));
        let is_repeated = core::mem::replace(&mut self.previous, place) == place && place.is_some();
        if let Some(earlier) = self.cases.last_mut()
            && is_repeated
            && earlier.is_retried_by(&case, Retried::AsFailure)
        {
            return earlier.retry(case);
        }
        if indent == 0 {
            self.outermost += 1;
            self.number = number.unwrap_or(self.number);
        }
        let mut start = self.cases.len();
        while let Some((_, first)) = self.awaiting.pop_if(|&mut (inner, _)| inner > indent) {
            start = first;
        }
        if self.awaiting.last().is_none_or(|&(outer, _)| outer < indent) {
            self.awaiting.push((indent, start));
        }

        let subtests = self.cases.get_mut(start..).unwrap_or_default();
        for Case { identity, outcome, .. } in
            subtests.iter_mut().filter(|_| indent <= 4 * MAX_DEPTH)
        {
            let separator = if identity.scope.is_empty() { "" } else { " > " };
            identity.scope = kept(&[&case.identity.name, separator, &identity.scope].concat());
            if case.outcome == TestOutcome::Skipped {
                *outcome = TestOutcome::Skipped;
            }
        }
        let says_more = match case.outcome {
            TestOutcome::Passed | TestOutcome::Flaky => false,
            TestOutcome::Skipped => subtests.is_empty(),
            TestOutcome::Failed | TestOutcome::Broken | TestOutcome::Excused => {
                !subtests.iter().any(|test| test.outcome.is_failure())
            }
        };
        if !is_suite || says_more {
            self.cases.push(case);
        }
    }
}

/// An `ok` or `not ok` line.
struct Point {
    case: Case,
    number: Option<usize>,
    is_suite: bool,
}

impl Point {
    fn parse(line: &str) -> Option<Self> {
        let (outcome, rest) = match line.strip_prefix("not ") {
            Some(rest) => (TestOutcome::Failed, rest),
            None => (TestOutcome::Passed, line),
        };
        let rest =
            rest.strip_prefix("ok").filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
        let numbered = rest.trim_start();
        let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = numbered.strip_suffix(rest).and_then(|digits| digits.parse().ok());
        let rest = rest.trim_start();
        let (title, directive) = split_directive(rest.strip_prefix("- ").unwrap_or(rest));
        let outcome = match directive {
            Some(Directive::Skip) => TestOutcome::Skipped,
            Some(Directive::ExpectedFailure) if outcome == TestOutcome::Passed => {
                TestOutcome::Skipped
            }
            _ => outcome,
        };
        // AVA puts the file before the title.
        let (scope, name) = title.rsplit_once(" › ").unwrap_or(("", &title));
        Some(Self { case: Case::new(scope, name.trim(), outcome), number, is_suite: false })
    }

    /// Takes a line of the YAML block below the point. The keys that matter are node:test's.
    fn add_detail(&mut self, line: &str) {
        self.is_suite |= line == "  type: 'suite'";
        if self.case.outcome == TestOutcome::Failed && line.starts_with("  exitCode: ") {
            self.case.outcome = TestOutcome::Broken;
        }
        let noise = ["  duration_ms:", "  type:", "  location:", "  failureType:"];
        if self.case.outcome.is_failure() && !noise.iter().any(|key| line.starts_with(key)) {
            self.case.faults += usize::from(line.trim_start().starts_with("error:"));
            self.case.print_line(line);
        }
    }
}

#[derive(Clone, Copy)]
enum Directive {
    /// The result does not count, whichever it is.
    Skip,
    /// node:test's. The point is `ok` if the test failed, and `not ok` if it passed.
    ExpectedFailure,
    Time,
}

impl Directive {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let says =
            |word: &str| text.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        match () {
            () if says("skip") || says("todo") => Some(Self::Skip),
            () if says("expected failure") => Some(Self::ExpectedFailure),
            () => says("time").then_some(Self::Time),
        }
    }
}

/// The description without its escapes, and the directive that follows it. A `#` inside a word,
/// as in `Cursor#skip`, starts none.
fn split_directive(text: &str) -> (String, Option<Directive>) {
    let mut title = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let starts_word = title.is_empty() || title.ends_with(' ') || rest.starts_with(' ');
        let directive = (character == '#' && starts_word).then(|| Directive::parse(rest)).flatten();
        match (character, directive) {
            ('\\', _) if rest.starts_with(['#', '\\']) => title.extend(characters.next()),
            (_, Some(directive)) => return (title, Some(directive)),
            (_, None) => title.push(character),
        }
    }
    (title, None)
}
