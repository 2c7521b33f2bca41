use crate::Sample;
use crate::compiled::{JAVA_TESTS, RUST};

#[test]
fn nextest() {
    let files = [
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        ("justfile", "test:\n    cargo nextest run\n"),
        ("src/lib.rs", "pub mod price;\n"),
        ("src/price.rs", RUST),
    ];
    let sample = Sample::new("src/price.rs", &files);
    assert!(sample.project.read(".agentic/checks.json").contains("nextest-json"));
    sample.is_guarded("src/price.rs", "5 + 5", "u32::from(11_u8)");
}

#[test]
fn gradle() {
    let script = "plugins { id 'java' }\ntest { useJUnitPlatform() }
dependencies { testImplementation fileTree(dir: '/usr/share/java', includes: [
    'junit-jupiter-api.jar', 'junit-jupiter-engine.jar', 'junit-platform-commons.jar',
    'junit-platform-engine.jar', 'junit-platform-launcher.jar', 'opentest4j.jar', 'apiguardian-api.jar',
    'open-test-reporting-*.jar']) }\n";
    let module = "package shop;\n\nclass Price {\n    static boolean isBulk(int count) { return count > 10; }\n}\n";
    let (path, tests) = ("src/main/java/shop/Price.java", "src/test/java/shop/PriceTest.java");
    let files = [("build.gradle", script), (path, module), (tests, JAVA_TESTS)];
    Sample::new(path, &files).is_guarded(tests, "5 + 5", "Math.max(11, 0)");
}

const C: [(&str, &str); 2] = [
    ("price.c", "int is_bulk(int count) { return count > 10; }\n"),
    ("tests/limit.c", "int is_bulk(int);\nint main(void) {\n  return !is_bulk(10);\n}\n"),
];

#[test]
fn ctest() {
    let lists = "cmake_minimum_required(VERSION 3.21)\nproject(shop C)
option(SHOP_BUILD_TESTS \"\" OFF)\nif(SHOP_BUILD_TESTS)\n  enable_testing()
  add_executable(limit tests/limit.c price.c)\n  add_test(NAME limit COMMAND limit)\nendif()\n";
    let sample = Sample::new("price.c", &[("CMakeLists.txt", lists), C[0], C[1]]);
    sample.is_reported_as("1 test passed");
    assert_eq!(sample.project.git(&["status", "--porcelain"]).trim(), "");
    sample.edit("tests/limit.c", "10", "11").is_refused_as("BASELINE_TEST_FAILS");

    let program = "add_executable(small tests/small.c price.c)\nadd_test(small small)\nendif";
    sample.project.write("tests/small.c", C[1].1.replace("!is_bulk(10)", "is_bulk(1)"));
    sample.fix().edit("CMakeLists.txt", "endif", program).verify().exits(0);
}

#[test]
fn make_and_just() {
    for (file, indent) in [("Makefile", "\t"), ("justfile", "    ")] {
        let recipe = format!("test:\n{indent}cc -o limit tests/limit.c price.c && ./limit\n");
        let sample =
            Sample::new("price.c", &[(file, &recipe), (".gitignore", "/limit\n"), C[0], C[1]]);
        sample.is_reported_as("only the exit status is seen");
    }
}
