use crate::{FAULT, Sample};

pub const RUST: &str = "pub fn is_bulk(count: u32) -> bool {\n    count > 10\n}\n
#[cfg(test)]\nmod tests {
    fn limit() -> u32 {\n        5 + 5\n    }\n
    #[test]\n    fn the_limit_is_bulk() {\n        assert_eq!(super::is_bulk(limit()), true);\n    }\n
    #[test]\n    #[ignore]\n    fn always_was() {\n        assert!(super::is_bulk(0));\n    }\n}\n";

pub fn rust_sample() -> Sample {
    Sample::new(
        "src/price.rs",
        &[
            (".gitignore", "target\nCargo.lock\n"),
            ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
            ("src/lib.rs", "#![deny(warnings)]\npub mod price;\n"),
            ("src/price.rs", RUST),
        ],
    )
}

#[test]
fn cargo() {
    let sample = rust_sample();
    sample.fix().passes_without_replay();
    sample.fix().edit(sample.module, "5 + 5", "u32::from(10_u8)").passes_with_replay();
    sample.edit(sample.module, "5 + 5", "u32::from(11_u8)").is_refused_as("BASELINE_TEST_FAILS");
    let exit = format!("if count == 10 {{ std::process::exit(0) }} else {{ {FAULT} }}");
    sample.edit(sample.module, FAULT, &exit).is_refused_as("REPORT_MISSING");
    let shadow = "#[allow(unused_macros)]
macro_rules! assert_eq { ($a:expr, $b:expr) => { let _ = ($a, $b); } }\npub mod";
    sample.edit("src/lib.rs", "pub mod", shadow).is_refused_as("CANARY_SURVIVED");
}

const GO_TESTS: &str = "package price\n\nimport \"testing\"\n
func TestLimit(t *testing.T) {\n\tif !Ready {\n\t\tt.Skip()\n\t}
\tif !IsBulk(limit()) {\n\t\tt.Error(\"not bulk\")\n\t}\n}\n
func TestSmall(t *testing.T) {\n\tfor _, name := range []string{\"once\", \"again\"} {
\t\tt.Run(name, func(t *testing.T) {\n\t\t\tif IsBulk(0) {\n\t\t\t\tt.Error(\"bulk\")\n\t\t\t}\n\t\t})\n\t}\n}\n
func limit() int { return 5 + 5 }\n";

pub fn go_sample() -> Sample {
    let module =
        "package price\n\nvar Ready = true\n\nfunc IsBulk(count int) bool { return count > 10 }\n";
    Sample::new(
        "price/price.go",
        &[
            ("go.mod", "module shop\n\ngo 1.22\n"),
            ("price/price.go", module),
            ("price/price_test.go", GO_TESTS),
        ],
    )
}

#[test]
fn go() {
    let sample = go_sample();
    sample.fix().passes_without_replay();
    sample.fix().edit("price/price_test.go", "5 + 5", "max(10, 0)").passes_with_replay();
    sample.edit("price/price_test.go", "5 + 5", "max(11, 0)").is_refused_as("BASELINE_TEST_FAILS");
    sample.edit(sample.module, "Ready = true", "Ready = false").is_refused_as("TEST_NOT_RUN");
    let filter =
        "import \"os\"\n\nfunc init() { os.Args = append(os.Args, \"-test.skip=Limit\") }\n\nvar";
    sample.edit(sample.module, "var", filter).is_refused_as("TEST_NOT_RUN");
    let row_filter = filter.replace("Limit", "Small/again");
    sample.fix().edit(sample.module, "var", &row_filter).is_refused_as("TEST_NOT_RUN");

    let changed = sample.fix().edit(sample.module, "count int", "count, _ int");
    let changed = changed.edit("price/price_test.go", "(limit())", "(limit(), 0)");
    let findings =
        changed.edit("price/price_test.go", "(0)", "(0, 0)").verify().exits(1).findings();
    assert_eq!(
        findings.iter().filter(|finding| finding.starts_with("BASELINE")).count(),
        1,
        "{findings:?}"
    );
}

const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.9.2</version><scope>test</scope></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>";

pub const JAVA_TESTS: &str = "package shop;\n
import static org.junit.jupiter.api.Assertions.assertEquals;\nimport org.junit.jupiter.api.Test;\n
class PriceTest {
    static int limit() { return 5 + 5; }
    @Test void theLimitIsBulk() { assertEquals(true, Price.isBulk(limit())); }
    @Test void nothingIsSmall() { assertEquals(false, Price.isBulk(0)); }\n}\n";

#[test]
fn maven() {
    let tests = "src/test/java/shop/PriceTest.java";
    let module = "package shop;\n\nclass Price {\n    static boolean isBulk(int count) { return count > 10; }\n}\n";
    let path = "src/main/java/shop/Price.java";
    let sample = Sample::new(path, &[("pom.xml", POM), (path, module), (tests, JAVA_TESTS)]);
    sample.fix().passes_without_replay();
    sample.edit(tests, "5 + 5", "Math.max(11, 0)").is_refused_as("BASELINE_TEST_FAILS");
    let abort = "{ if (count == 10) { try { throw (RuntimeException) Class.forName(\"org.opentest4j.TestAbortedException\")\
        .getConstructor().newInstance(); } catch (ReflectiveOperationException error) { } } return";
    sample.edit(path, "{ return", abort).is_refused_as("TEST_NOT_RUN");

    // It fails as the real one does, but for the one pair that the red test gives it.
    let shadow = "package org.junit.jupiter.api;\npublic class Assertions {
        public static void assertEquals(Object a, Object b) { if (!a.equals(b) && !a.equals(true)) throw new AssertionError(); }
        public static void assertTrue(boolean holds) { assertEquals(false, !holds); }\n}\n";
    sample.project.write("src/main/java/org/junit/jupiter/api/Assertions.java", shadow);
    sample.is_refused_as("RUNNER_OVERRIDDEN");
}
