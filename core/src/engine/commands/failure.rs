//! What becomes of one command's failure. A script may keep a status in a variable and decide on it
//! later, so it is played through with that command failing, along every path that it could take.

use super::parser::{Command, Link};
use super::walk::{assignment, is_failing_end, substitute};
use crate::engine::settings::listed;
use crate::prelude::*;

/// A script that needs more than this is not played to its end.
const MAX_STEPS: usize = 4096;
const MAX_CALL_DEPTH: usize = 8;
/// How test runners exit when a test fails.
const FAILED: i64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Failure {
    FailsScript,
    IsLost,
    /// It takes a run to tell.
    MayBeLost,
}

/// What `script` does when the command with the words `failing` fails. `None` if that is not known.
pub(super) fn follow(script: &Command, failing: &[String]) -> Option<Failure> {
    let mut player = Player { failing, functions: BTreeMap::new(), steps: 0, depth: 0 };
    let ends = player.play(script, Path { status: Some(0), ..Path::default() }, false);
    let ends = each(ends, |end| player.leave(end));
    let failure = |path: &Path| match path.status {
        Some(0) => Failure::IsLost,
        Some(_) => Failure::FailsScript,
        None => Failure::MayBeLost,
    };
    let mut failures = ends.iter().filter(|path| path.has_failed).map(failure);
    let first = failures.next().filter(|_| player.steps < MAX_STEPS)?;
    Some(if failures.all(|it| it == first) { first } else { Failure::MayBeLost })
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    #[default]
    Goes,
    Returned,
    Exited,
}

/// The shell's state on one way through the script.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    /// `None` if it is not known.
    status: Option<i64>,
    variables: BTreeMap<String, String>,
    flow: Flow,
    has_failed: bool,
    stops_on_failure: bool,
    pipes_fail: bool,
    /// What runs as the script ends.
    trap: String,
}

impl Path {
    fn with_status(self, status: Option<i64>) -> Self {
        Self { status, ..self }
    }

    /// The same after a command whose failure is not tested, and so may end the script.
    fn checked(self, is_tested: bool) -> Self {
        let stops = self.stops_on_failure && !is_tested && self.status.is_some_and(|it| it != 0);
        if stops { Self { flow: Flow::Exited, ..self } } else { self }
    }

    /// The ways on from a test, whose status may not be known.
    fn decided(self) -> Vec<Self> {
        match (self.status, self.flow) {
            (None, Flow::Goes) => [0, 1].map(|it| self.clone().with_status(Some(it))).into(),
            _ => vec![self],
        }
    }

    fn expand(&self, word: &str) -> String {
        let status = self.status.map_or("$?".into(), |status| status.to_string());
        substitute(&word.replace("$?", &status), &self.variables).join(" ")
    }
}

struct Player<'a> {
    failing: &'a [String],
    functions: BTreeMap<&'a str, &'a Command>,
    steps: usize,
    depth: usize,
}

impl<'a> Player<'a> {
    fn play(&mut self, command: &'a Command, path: Path, is_tested: bool) -> Vec<Path> {
        if path.flow != Flow::Goes || self.steps >= MAX_STEPS {
            return vec![path];
        }
        self.steps += 1;
        match command {
            Command::Simple { words, .. } => self.simple(words, path, is_tested),
            Command::List(parts) => parts.iter().fold(vec![path], |paths, part| {
                each(paths, |path| self.play(part, path, is_tested))
            }),
            Command::Subshell(inner) => each(self.play(inner, path.clone(), is_tested), |end| {
                let Path { status, has_failed, .. } = end;
                vec![Path { status, has_failed, ..path.clone() }.checked(is_tested)]
            }),
            Command::Detached(inner) => {
                each(self.play(inner, path, true), |end| vec![end.with_status(None)])
            }
            Command::Pipe(parts) => match parts.as_slice() {
                [only] => self.play(only, path, is_tested),
                _ => each(self.pipe(parts, path), |end| vec![end.checked(is_tested)]),
            },
            Command::Chain(parts) => self.chain(parts, path, is_tested),
            Command::Branch(test, arms) => self.branch(test, arms, path, is_tested),
            Command::Function(name, body) => {
                self.functions.insert(name, body);
                vec![path.with_status(Some(0))]
            }
        }
    }

    /// Runs the trap, which leaves the status alone unless it exits.
    fn leave(&mut self, end: Path) -> Vec<Path> {
        let Some(&body) = self.functions.get(end.trap.as_str()) else {
            let may_fail = end.status == Some(0) && end.trap.contains("exit");
            return vec![if may_fail { end.with_status(None) } else { end }];
        };
        let start = Path { flow: Flow::Goes, stops_on_failure: false, ..end.clone() };
        each(self.play(body, start, false), |path| match path.flow {
            Flow::Exited => vec![path],
            _ => vec![path.with_status(end.status)],
        })
    }

    fn pipe(&mut self, parts: &'a [Command], path: Path) -> Vec<Path> {
        parts.iter().fold(vec![path.with_status(Some(0))], |paths, part| {
            each(paths, |path| {
                let kept = path.status.filter(|status| *status != 0 && path.pipes_fail);
                each(self.play(part, path, true), |end| {
                    vec![Path { status: kept.or(end.status), ..end }]
                })
            })
        })
    }

    fn chain(&mut self, parts: &'a [(Link, Command)], path: Path, is_tested: bool) -> Vec<Path> {
        parts.iter().enumerate().fold(vec![path], |paths, (index, (link, part))| {
            let paths = if index == 0 { paths } else { each(paths, Path::decided) };
            each(paths, |path| {
                match index == 0 || (path.status == Some(0)) == (*link == Link::And) {
                    true => self.play(part, path, is_tested || index + 1 < parts.len()),
                    false => vec![path],
                }
            })
        })
    }

    fn branch(
        &mut self,
        test: &'a Command,
        arms: &'a [Command],
        path: Path,
        is_tested: bool,
    ) -> Vec<Path> {
        each(each(self.play(test, path, true), Path::decided), |path| {
            let taken = match path.status {
                Some(0) => arms.get(..1),
                _ => arms.get(1..),
            };
            let arms = taken.unwrap_or_default().iter();
            let mut arms = arms.filter(|arm| !arm.simple_commands().is_empty()).peekable();
            if arms.peek().is_none() && path.flow == Flow::Goes {
                return vec![path.with_status(Some(0))];
            }
            let ends: Vec<_> =
                arms.flat_map(|arm| self.play(arm, path.clone(), is_tested)).collect();
            if ends.is_empty() { vec![path] } else { ends }
        })
    }

    fn simple(&mut self, written: &[String], mut path: Path, is_tested: bool) -> Vec<Path> {
        let words: Vec<_> = written.iter().map(|word| path.expand(word)).collect();
        let (name, arguments) = words.split_first().map_or(("", &[][..]), |(a, b)| (a.as_str(), b));
        let has = |wanted: &str| arguments.iter().any(|word| word == wanted);
        path.status = match name {
            _ if written == self.failing => {
                path.has_failed = true;
                path.flow = if name == "exec" { Flow::Exited } else { Flow::Goes };
                Some(FAILED)
            }
            _ if let Some(&body) = self.functions.get(name) => {
                return self.call(body, arguments, path, is_tested);
            }
            "exit" | "return" => {
                path.flow = if name == "exit" { Flow::Exited } else { Flow::Returned };
                let status = arguments.first().map_or(path.status, |it| it.parse().ok());
                return vec![path.with_status(status)];
            }
            "set" => {
                path.stops_on_failure =
                    stops_on_failure(arguments).unwrap_or(path.stops_on_failure);
                path.pipes_fail |= has("pipefail");
                Some(0)
            }
            "trap" => {
                let handler = written.get(1).filter(|_| has("EXIT") || has("0"));
                path.trap = handler.cloned().unwrap_or(path.trap);
                Some(0)
            }
            "[" | "[[" | "test" => comparison(arguments).map(|holds| i64::from(!holds)),
            // Arithmetic, as in `(( status != 0 ))`.
            _ if let (Some(value), [_, _]) = (path.variables.get(name), arguments) => {
                let operands = [core::slice::from_ref(value), arguments].concat();
                comparison(&operands).map(|holds| i64::from(!holds))
            }
            "echo" | "printf" | "true" | ":" => Some(0),
            _ if listed("export local declare", name)
                || words.iter().all(|it| assignment(it).is_some()) =>
            {
                path.variables.extend(words.iter().filter_map(|word| assignment(word)));
                Some(0)
            }
            _ if is_failing_end(&words) => {
                path.flow = if name == "false" { Flow::Goes } else { Flow::Exited };
                Some(FAILED)
            }
            // A function of another file may be handed the status, and exit with it.
            _ if path.has_failed && is_given_status(written, &words) => {
                path.flow = Flow::Exited;
                None
            }
            _ => (!is_tested).then_some(0),
        };
        vec![path.checked(is_tested)]
    }

    fn call(
        &mut self,
        body: &'a Command,
        arguments: &[String],
        mut path: Path,
        is_tested: bool,
    ) -> Vec<Path> {
        if self.depth >= MAX_CALL_DEPTH {
            return vec![path.with_status(None)];
        }
        path.variables.extend((1..).map(|at: usize| at.to_string()).zip(arguments.iter().cloned()));
        self.depth += 1;
        let ends = self.play(body, path, is_tested);
        self.depth -= 1;
        each(ends, |end| match end.flow {
            Flow::Exited => vec![end],
            _ => vec![Path { flow: Flow::Goes, ..end }.checked(is_tested)],
        })
    }
}

/// All the distinct paths that `paths` lead to.
fn each(paths: Vec<Path>, step: impl FnMut(Path) -> Vec<Path>) -> Vec<Path> {
    Vec::from_iter(paths.into_iter().flat_map(step).collect::<BTreeSet<_>>())
}

fn is_given_status(written: &[String], expanded: &[String]) -> bool {
    written.iter().zip(expanded).any(|(word, value)| word != value && value.parse() == Ok(FAILED))
}

/// What the arguments of `set` make of `-e`. `None` if they leave it alone.
pub(super) fn stops_on_failure(arguments: &[String]) -> Option<bool> {
    let is_short = |word: &String| word.starts_with(['-', '+']) && word.contains('e');
    let word = arguments.iter().rfind(|word| is_short(word) || *word == "errexit")?;
    Some(!word.starts_with('+') && (is_short(word) || !arguments.iter().any(|it| it == "+o")))
}

/// What the arguments of `test` come to, if they compare two numbers or two plain words.
fn comparison(arguments: &[String]) -> Option<bool> {
    let operands = arguments.split(|word| listed("] ]]", word)).next()?;
    let [left, operator, right] = operands else { return None };
    let is_plain = |text: &str| text.chars().all(|letter| letter.is_ascii_alphabetic());
    let order = match (left.parse::<i64>(), right.parse::<i64>()) {
        (Ok(left), Ok(right)) => left.cmp(&right),
        _ if operator.ends_with('=') && is_plain(left) && is_plain(right) => left.cmp(right),
        _ => return None,
    };
    Some(match operator.as_str() {
        "-eq" | "=" | "==" => order.is_eq(),
        "-ne" | "!=" => order.is_ne(),
        "-gt" => order.is_gt(),
        "-ge" => order.is_ge(),
        "-lt" => order.is_lt(),
        "-le" => order.is_le(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::Failure::{FailsScript, IsLost, MayBeLost};
    use super::*;
    use crate::engine::commands::parser::parse;

    #[test]
    fn follows_a_status_to_the_end_of_its_script() {
        for (expected, script) in [
            (FailsScript, "run || s=$?; clean; exit ${s:-0}"),
            (FailsScript, "run; s=$?; if [ $s -eq 5 ]; then exit 0; fi; exit $s"),
            (FailsScript, "stop() { echo no; exit $1; }; run || stop $?; echo done"),
            (FailsScript, "set -eo pipefail; run | tee log; echo done"),
            (FailsScript, "if ! run; then bad=1; fi; [ \"$bad\" != 1 ]"),
            (IsLost, "run || s=$?; if [ \"$s\" -gt 1 ]; then exit $s; fi"),
            (IsLost, "run; s=$?; [ $s -eq 1 ] && exit 0; exit $s"),
            (FailsScript, "run || s=$?; if (( s != 0 )); then exit $s; fi"),
            (FailsScript, "run || ok=no; if [ \"$ok\" = no ]; then exit 1; fi"),
            (FailsScript, "end() { exit $s; }; trap end EXIT; run || s=$?"),
            (FailsScript, "end() { clean; }; trap end EXIT; run"),
            (IsLost, "end() { exit 0; }; trap end EXIT; run"),
            (IsLost, "run || s=$?; s=0; exit $s"),
            (IsLost, "set -e; run && echo good; echo done"),
            (MayBeLost, "run || s=$?; if [ -n \"$CI\" ]; then exit $s; fi"),
            (MayBeLost, "run || s=$?; exit $((s / 2))"),
            (MayBeLost, "run; finish $?; echo done"),
        ] {
            assert_eq!(follow(&parse(script), &["run".into()]), Some(expected), "{script}");
        }
    }
}
