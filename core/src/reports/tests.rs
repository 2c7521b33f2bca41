use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FORMATS: [ReportFormat; 5] = [
    ReportFormat::Junit,
    ReportFormat::Libtest,
    ReportFormat::GoTestJson,
    ReportFormat::JestJson,
    ReportFormat::Tap,
];

const JUNIT: &str = r#"<?xml version="1.0"?><testsuites tests="99" failures="0">
<testcase name="bare"/><testsuite name="outer"><testsuite name="inner">
<testcase name="a &amp; b"><flakyFailure/></testcase>
<testcase classname="C" name="twice"/><testcase classname="C" name="twice"><skipped/><error message="m">x &lt; y</error></testcase>
</testsuite><testcase name="off" status="disabled"/><error/></testsuite></testsuites>"#;

const LIBTEST: &str = "\nrunning 4 tests\ntest a::b ... ok\ntest c ... ignored, slow
noisetest d - should panic ... noise\nok\ntest e ... FAILED\n\nfailures:\n\n---- e stdout ----
running 1 test\nboom\n\nfailures:\n    e\n\ntest result: FAILED. 2 passed; 1 failed; 1 ignored
running 1 test\ntest src/lib.rs - f (line 3) ... ok\ntest result: ok. 1 passed; 0 failed";

const GO: &str = r#"{"Action":"start","Package":"p"}
{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"run","Package":"p","Test":"TestA/row"}
{"Action":"skip","Package":"p","Test":"TestA/row"}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"run","Package":"p","Test":"TestPanics"}
{"Action":"build-output","ImportPath":"q","Output":"undefined: x\n"}
{"Action":"build-fail","ImportPath":"q"}
{"Action":"fail","Package":"p"}"#;

const JEST: &str = r#"> banner
{"success":false,"testResults":[{"name":"/root/a.test.js","status":"passed","assertionResults":[
 {"ancestorTitles":["s"],"title":"t","status":"passed","invocations":2},{"title":"u","status":"todo"}]},
 {"name":"/root/b.test.js","status":"failed","message":"no module","assertionResults":[]}]}"#;

const TAP: &str = "TAP version 13\n# ok 9 - printed\nok 1 - a \\# b\n    ok 1 - in # SKIP
    not ok 2 - later # TODO\n    not ok 3 - bad\n      ---\n      error: |-\n        ok 7\n      ...
    1..3\nnot ok 2 - group\n  ---\n  type: 'suite'\n  ...\n1..2";

fn read(format: ReportFormat, text: impl AsRef<[u8]>) -> Result<Vec<String>, Unreadable> {
    let report = TestReport::read(format, &[text.as_ref().into()], "/root")?;
    Ok(report.cases.iter().map(|case| format!("{:?} {}", case.outcome, case.identity)).collect())
}

#[test]
fn junit_counts_cases_wherever_they_are() {
    let expected = [
        "Passed bare",
        "Flaky inner > a & b",
        "Passed C > twice",
        "Failed C > twice",
        "Skipped outer > off",
        "Broken outer",
    ];
    assert_eq!(read(ReportFormat::Junit, JUNIT).unwrap(), expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{JUNIT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(ReportFormat::Junit, utf16).unwrap(), expected);
}

#[test]
fn junit_takes_any_bytes_and_expands_no_entity() {
    let xml = b"<!DOCTYPE a [<!ENTITY e \"boom\">]><testsuite><testcase name=\"&e;\x1b[31m\">\
        <system-out>\x00\xff & &#0;</system-out></testcase></testsuite>";
    assert_eq!(read(ReportFormat::Junit, xml).unwrap(), ["Passed &e;"]);
    let to_do =
        "<testsuite><testcase name='a'><skipped type='todo'/><failure/></testcase></testsuite>";
    assert_eq!(read(ReportFormat::Junit, to_do).unwrap(), ["Skipped a"]);
    assert!(matches!(read(ReportFormat::Junit, "<html/>"), Err(Unreadable::Malformed(_))));
}

#[test]
fn libtest_is_read_through_the_output_of_its_tests() {
    let expected = ["Passed a > b", "Skipped c", "Passed d", "Failed e", "Passed src/lib.rs - f"];
    assert_eq!(read(ReportFormat::Libtest, LIBTEST).unwrap(), expected);
    let quiet = "running 2 tests\n.i\ntest result: ok. 1 passed; 0 failed; 1 ignored; 0 measured";
    assert_eq!(
        read(ReportFormat::Libtest, quiet).unwrap(),
        ["Passed (unnamed)", "Skipped (unnamed)"]
    );
}

#[test]
fn a_go_test_that_never_ends_fails_with_its_package_or_cuts_the_report_off() {
    let expected =
        ["Skipped p > TestA/row", "Passed p > TestA", "Broken q", "Failed p > TestPanics"];
    assert_eq!(read(ReportFormat::GoTestJson, GO).unwrap(), expected);
    let exited = GO.replace(r#""fail","Package":"p""#, r#""pass","Package":"p""#);
    assert!(matches!(read(ReportFormat::GoTestJson, exited), Err(Unreadable::CutOff(_))));
}

#[test]
fn jest_files_are_named_from_the_root() {
    let expected = ["Flaky a.test.js > s > t", "Skipped a.test.js > u", "Broken b.test.js"];
    assert_eq!(read(ReportFormat::JestJson, JEST).unwrap(), expected);
}

#[test]
fn tap_subtests_take_their_suite_as_scope() {
    let expected =
        ["Passed a # b", "Skipped group > in", "Skipped group > later", "Failed group > bad"];
    assert_eq!(read(ReportFormat::Tap, TAP).unwrap(), expected);
    assert!(read(ReportFormat::Tap, "1..2\nok 1\n").is_err());
    assert_eq!(read(ReportFormat::Tap, "1..2\nBail out! no").unwrap(), ["Broken bailed out: no"]);
}

#[test]
fn no_report_that_is_cut_short_passes() {
    for (format, whole) in FORMATS.into_iter().zip([JUNIT, LIBTEST, GO, JEST, TAP]) {
        for end in 0..whole.len() {
            if let Ok(report) = TestReport::read(format, &[whole.as_bytes()[..end].into()], "/root")
            {
                assert!(report.failures().count() > 0, "{format:?} at {end}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn damaged_reports_never_panic_or_print_control_codes(
        sample in 0..5_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..8),
    ) {
        let mut bytes = [JUNIT, LIBTEST, GO, JEST, TAP][sample].as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        let text = match TestReport::read(FORMATS[sample], &[bytes], "/root") {
            Ok(report) => report.describe_failures().unwrap_or_default(),
            Err(fault) => fault.to_string(),
        };
        prop_assert_eq!(plain(&text), text);
    }
}
