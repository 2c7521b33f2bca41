//! An acceptance covers the finding that it was given for, and no other.

use proptest::prelude::*;
use proptest::sample::select;

use super::{file_for, owner, signed};
use crate::execution::samples::{STARTED_AT_MS, seeded};
use crate::gate::acceptance::Acceptance;
use crate::gate::findings::Finding;
use crate::gate::samples::Project;
use crate::prelude::*;

/// Each file has both tests. They differ only in the function that stands for `f`, since a true
/// copy of a test would keep its assertions.
const FILES: &[&str] = &["tests/test_one.py", "tests/test_two.py"];
const NAMES: &[&str] = &["a", "b"];
const BODY: &str = "assert f(1) == 1\n    assert f(2) == 2";

/// Some of these differ only in a line that their finding does not show.
const WEAKER_BODIES: &[&str] = &[
    "assert f(1) == 3\n    assert f(2) == 2",
    "assert f(1) == 4\n    assert f(2) == 2",
    "assert f(1) == 3\n    assert f(2) == 2\n    assert f(5) == 5",
    "assert f(1) == 1\n    assert f(2) == 3",
    "assert f(1) is not None\n    assert f(2) == 2",
    "assert f(1) == 1",
    "assert f(2) == 2",
];

/// One test of one file gets a weaker body.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Weakening {
    file: &'static str,
    name: &'static str,
    body: &'static str,
}

fn weakening() -> impl Strategy<Value = Weakening> {
    (select(FILES), select(NAMES), select(WEAKER_BODIES)).prop_map(|(file, name, body)| Weakening {
        file,
        name,
        body,
    })
}

impl Weakening {
    /// Gives the project that it leaves, and its one finding.
    fn apply(self, signers: &[String]) -> (Project, Finding) {
        let mut project = Project::new(signers);
        for (index, &file) in FILES.iter().enumerate() {
            let test = |name: &str, body: &str| {
                format!(
                    "def test_{name}():\n    {}\n",
                    body.replace("f(", &format!("{name}{index}("))
                )
            };
            let body = |name| if (file, name) == (self.file, self.name) { self.body } else { BODY };
            project
                .committed
                .write(file, &String::from_iter(NAMES.iter().map(|it| test(it, BODY))));
            project.write(file, &String::from_iter(NAMES.iter().map(|it| test(it, body(it)))));
        }
        let [finding] = project.inspect(STARTED_AT_MS).findings.try_into().unwrap();
        (project, finding)
    }
}

fn is_accepted(project: &Project) -> bool {
    !project.inspect(STARTED_AT_MS).findings.iter().any(Finding::is_open)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn an_acceptance_counts_only_for_the_same_edit(wanted in weakening(), made in weakening()) {
        let acceptance = Acceptance::new(&wanted.apply(&[]).1, "wanted", STARTED_AT_MS);
        let (project, finding) = made.apply(&[]);
        file_for(&finding, &acceptance, &project);
        prop_assert_eq!(is_accepted(&project), made == wanted);
    }

    /// Reviewers read the text of the file, so it must not show one edit and bind another.
    #[test]
    fn a_swapped_fingerprint_counts_only_under_the_same_text(shown in weakening(), made in weakening()) {
        let (project, finding) = made.apply(&[]);
        let shown = Acceptance::new(&shown.apply(&[]).1, "wanted", STARTED_AT_MS);
        let forged = Acceptance { fingerprint: finding.fingerprint, ..shown };
        file_for(&finding, &forged, &project);
        let reads_the_same = (forged.code, forged.path, forged.test, forged.before, forged.after)
            == (finding.code, finding.path, finding.test, finding.before, finding.after);
        prop_assert_eq!(is_accepted(&project), reads_the_same);
    }

    #[test]
    fn a_signature_counts_only_for_the_same_edit(wanted in weakening(), made in weakening()) {
        let signers = [owner("")];
        let Acceptance { signature, .. } =
            signed(Acceptance::new(&wanted.apply(&signers).1, "wanted", STARTED_AT_MS));
        let (project, finding) = made.apply(&signers);
        let moved = Acceptance { signature, ..Acceptance::new(&finding, "wanted", STARTED_AT_MS) };
        file_for(&finding, &moved, &project);
        prop_assert_eq!(is_accepted(&project), made == wanted);
    }
}
