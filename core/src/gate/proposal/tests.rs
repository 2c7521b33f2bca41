use super::*;
use crate::corpus::memory::MemoryTrees;
use crate::document;

fn proposal(files: &[(&str, &str)]) -> InitResult {
    let trees = &MemoryTrees::new(files, files);
    InitResult::new(propose(trees), trees)
}

/// Each check as `id: command`, once the policy has been read back as a valid one.
fn checks(files: &[(&str, &str)]) -> Vec<String> {
    let written = serde_json::to_vec(&proposal(files).policy).unwrap();
    let policy: Policy = document::read("checks.json", &written).unwrap();
    policy.checks.iter().map(shown).collect()
}

fn shown(check: &Check) -> String {
    let variables = check.env.iter().filter(|(name, _)| *name != "NODE_OPTIONS");
    let variables = variables.map(|(name, value)| format!("{name}={value}"));
    let words =
        check.argv.iter().map(|word| if word.contains('\n') { "…".into() } else { word.clone() });
    format!("{}: {}", check.id, Vec::from_iter(variables.chain(words)).join(" "))
}

/// The checks, then the offers after `?`, then the test files that nothing runs after `!`.
fn outcome(files: &[(&str, &str)]) -> Vec<String> {
    let InitResult { offers, unrun_tests, .. } = proposal(files);
    let offers = offers.iter().map(|offer| format!("? {}", shown(&offer.check)));
    let unrun = unrun_tests.iter().map(|path| format!("! {path}"));
    checks(files).into_iter().chain(offers).chain(unrun).collect()
}

const CI: &str = ".github/workflows/ci.yml";
const PYTHON: &str = "def test_a():\n    assert a()\n";
const SCRIPT: &str = "test('a', () => { expect(a()).toBe(1); });\n";
const GO: &str = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Fail() }\n";
const PYTEST: &str = "python3 -m pytest --junitxml={report}";
const JEST: &str = "--json --outputFile={report}";

/// A job for each of `jobs`, which are its first lines and then what it runs.
fn workflow(jobs: &[(&str, &str)]) -> String {
    let job = |(number, (head, run)): (usize, &(&str, &str))| {
        format!("  job{number}:\n    {head}\n    steps:\n      - run: {run}\n")
    };
    "on: pull_request\njobs:\n".to_owned() + &jobs.iter().enumerate().map(job).collect::<String>()
}

fn manifest(scripts: &str) -> String {
    format!(r#"{{"scripts": {{{scripts}}}}}"#)
}

fn scripts(scripts: &str) -> Vec<String> {
    checks(&[("package.json", &manifest(scripts))])
}

#[test]
fn python_runs_in_the_environment_that_the_project_has() {
    let with = |file| checks(&[("pytest.ini", ""), file]).concat();
    assert_eq!(with(("a", "")), "pytest: python3 -m pytest --junitxml={report}");
    assert_eq!(with((".venv/pyvenv.cfg", "")), with(("a", "")));
    assert!(with(("uv.lock", "")).contains(": uv run --frozen python -m"));
    assert!(with(("poetry.lock", "")).contains(": poetry run python -m"));
}

#[test]
fn a_unittest_project_does_not_need_pytest() {
    let test = ("tests/test_a.py", "import unittest\n");
    assert!(checks(&[test]).concat().ends_with("{report} discover -s tests"));
    assert!(checks(&[test, ("requirements-dev.txt", "pytest")]).concat().starts_with("pytest"));
}

#[test]
fn flags_go_through_the_script_when_it_ends_with_the_runner() {
    assert_eq!(
        scripts(r#""test": "tsc && cross-env A=1 c8 jest --ci""#),
        ["test: npm test -- --json --outputFile={report}"]
    );
}

#[test]
fn a_script_that_goes_on_after_its_runner_is_spelled_out() {
    assert_eq!(
        scripts(r#""test": "run-s lint unit && tsd", "lint": "xo", "unit": "ava test/*.js""#),
        ["test: npm exec --call xo && ava test/*.js --tap", "after-test: npm exec --call tsd"]
    );
}

#[test]
fn a_pattern_stands_for_the_scripts_that_it_matches() {
    assert_eq!(
        scripts(r#""test": "pnpm run '/^test:.*/'", "test:lint": "xo", "test:unit": "ava""#),
        ["test: npm exec --call xo && ava --tap"]
    );
}

#[test]
fn scripts_that_call_each_other_in_a_ring_end() {
    assert_eq!(
        scripts(r#""test": "npm run a && npm run a", "a": "npm test""#),
        ["test: CI=true npm test"]
    );
}

#[test]
fn each_member_of_a_workspace_gets_a_check() {
    let member = r#"{"scripts": {"test": "node --test"}}"#;
    let files = [
        ("package.json", r#"{"scripts": {"test": "pnpm -r test"}}"#),
        ("pnpm-lock.yaml", ""),
        ("pnpm-workspace.yaml", "packages:\n  - 'packages/*'\n"),
        ("packages/a/package.json", member),
        ("packages/b/package.json", member),
    ];
    assert_eq!(checks(&files), ["packages/a:test: pnpm test", "packages/b:test: pnpm test"]);
}

#[test]
fn projects_are_found_at_any_depth_and_samples_are_not() {
    let files = [
        ("package.json", &*manifest(r#""test": "jest web""#)),
        ("web/a.test.js", SCRIPT),
        ("services/a/api/requirements.txt", ""),
        ("services/a/api/tests/test_a.py", PYTHON),
        ("services/go.mod", ""),
        ("services/a_test.go", GO),
        ("services/inner/go.mod", ""),
        ("services/inner/a_test.go", GO),
        ("examples/go.mod", ""),
        ("examples/a_test.go", GO),
    ];
    let expected = [
        format!("test: npm test -- {JEST}"),
        "services:go: go test -json -count=1 ./...".into(),
        format!("services/a/api:pytest: {PYTEST}"),
        "services/inner:go: go test -json -count=1 ./...".into(),
    ];
    assert_eq!(outcome(&files), expected);
}

#[test]
fn a_make_test_that_runs_no_unit_test_does_not_stand_for_them() {
    let files =
        [("Makefile", "test:\n\t./smoke-test.sh\n"), ("api/go.mod", ""), ("api/a_test.go", GO)];
    assert_eq!(outcome(&files), ["api:go: go test -json -count=1 ./..."]);
    assert_eq!(checks(&files[..1]), ["make: make test"]);
}

#[test]
fn a_recipe_gives_its_options_variables_and_build_to_the_runner() {
    let makefile = "export MODE = test\ntest: install generate
\tDATABASE_URL=sqlite:// coverage run -m pytest -vv --cov shop -m 'not slow' tests/unit $(ARGS)
generate:\n\tprotoc a.proto\ninstall:\n\tpip install .\nlint:\n\truff check\n";
    let files = [
        ("Makefile", makefile),
        ("setup.py", ""),
        ("shop/a.py", ""),
        ("tests/unit/test_a.py", PYTHON),
        ("tests/integration/test_b.py", PYTHON),
    ];
    let expected = [
        "pytest: DATABASE_URL=sqlite:// MODE=test sh -c make generate && python3 -m pytest \
         '--junitxml={report}' -m 'not slow' tests/unit",
        "? lint: make lint",
        "! tests/integration/test_b.py",
    ];
    assert_eq!(outcome(&files), expected);
}

#[test]
fn a_recipe_is_run_itself_if_its_database_cannot_be_told() {
    let makefile = ("Makefile", "test:\n\tDATABASE_URL=$$SCRATCH pytest\n");
    assert_eq!(
        checks(&[makefile, ("setup.py", ""), ("test_a.py", PYTHON)]),
        ["pytest: PYTEST_ADDOPTS='--junitxml={report}' make test"]
    );
}

#[test]
fn a_recipe_is_run_itself_if_it_sets_variables_in_a_way_that_is_not_followed() {
    let with = |file: (&str, &str)| {
        checks(&[file, ("setup.py", ""), ("test_a.py", PYTHON), ("run.sh", ". ./vars\npytest")])
    };
    for makefile in [
        "test: export A = b\ntest:\n\tpytest\n",
        "include .env.test\nexport\ntest:\n\tpytest\n",
        "export A\ntest:\n\tpytest\n",
        "export A = b/$(UNSET)\ntest:\n\tpytest\n",
        "ifdef CI\nexport A = b\nendif\ntest:\n\tpytest\n",
        "test:\n\tA=$(CURDIR)/b pytest\n",
        "test:\n\tset -a; . ./vars; pytest\n",
        "test:\n\tunset A; pytest\n",
        "test:\n\t./run.sh\n",
        "test:\n\tuv run --env-file vars pytest\n",
        "test:\n\tcp .env.test .env\n\tpytest\n",
    ] {
        let expected = "pytest: PYTEST_ADDOPTS='--junitxml={report}' make test";
        assert_eq!(with(("Makefile", makefile)), [expected], "{makefile}");
    }
    for recipe in [
        "env $$(cat vars | xargs) pytest",
        "with-secrets run pytest",
        ". ./vars; pytest a; pytest b",
    ] {
        assert_eq!(
            with(("Makefile", &format!("test:\n\t{recipe}\n"))),
            ["pytest: make test"],
            "{recipe}"
        );
    }
    for head in ["set dotenv-load", "set export", "export A := env('B', 'c')"] {
        assert!(
            with(("justfile", &format!("{head}\ntest:\n  pytest\n")))
                .concat()
                .ends_with("just test"),
            "{head}"
        );
    }
    let taskfile = "dotenv: [vars]\ntasks:\n  test: pytest\n";
    assert!(with(("Taskfile.yml", taskfile)).concat().ends_with("task test"));
    assert!(with((CI, &workflow(&[("", "./run.sh")]))).concat().ends_with("./run.sh"));
}

#[test]
fn a_step_in_a_container_does_not_make_the_whole_recipe_the_check() {
    let makefile = "test:\n\tdocker compose run server create_db\n\tpytest\n";
    let files = [("Makefile", makefile), ("setup.py", ""), ("test_a.py", PYTHON)];
    assert_eq!(checks(&files), [format!("pytest: {PYTEST}")]);
}

#[test]
fn a_recipe_whose_variables_are_all_known_gives_them_to_the_runner() {
    let makefile = "export A := $(CURDIR)/a\nexport VERSION = $(shell git describe)
build: export B = c\ntest:\n\t. .venv/bin/activate && pytest\n";
    let files = [("Makefile", makefile), ("setup.py", ""), ("test_a.py", PYTHON)];
    assert_eq!(checks(&files), [format!("pytest: A=./a {PYTEST}")]);
}

#[test]
fn the_usual_command_and_a_packages_script_get_the_variables_of_the_recipe() {
    let makefile = ("Makefile", "test:\n\tDB=spare go test ./a\n");
    let tests = ["a/a_test.go", "b/a_test.go", "c/a_test.go"].map(|path| (path, GO));
    let files = [&[makefile, ("go.mod", "")], &tests[..]].concat();
    assert_eq!(checks(&files), ["go: DB=spare go test -json -count=1 ./..."]);

    let package = manifest(r#""test": "jest""#);
    let with = |makefile| {
        checks(&[("Makefile", makefile), ("package.json", &package), ("a.test.js", SCRIPT)])
    };
    assert_eq!(
        with("export DB = spare\ntest:\n\tnpm test\n"),
        [format!("test: DB=spare npm test -- {JEST}")]
    );
    assert_eq!(with("test:\n\t. ./vars && npm test\n"), ["test: make test"]);
}

#[test]
fn a_rakefile_that_sets_up_its_tests_is_run() {
    let test = (
        "test/test_a.rb",
        "require 'minitest'\nclass A < Minitest::Test\n  def test_a = assert(a)\nend\n",
    );
    let is_run =
        |rakefile| checks(&[("Rakefile", rakefile), test]).concat().ends_with("{report} rake test");
    assert!(is_run("ENV['DB'] ||= 'spare'\nRake::TestTask.new\n"));
    assert!(is_run("require_relative 'boot'\nRake::TestTask.new\n"));
    assert!(is_run("Rake::TestTask.new { |t| t.ruby_opts << '-rhelper' }\n"));
    assert!(!is_run("Rake::TestTask.new { |t| t.verbose = ENV['CI'] == 'true' }\n"));
}

#[test]
fn tests_that_are_split_among_runs_get_a_check_for_each() {
    let with = |first, second| {
        let makefile = format!("test:\n\t{first}\n\t{second}\n");
        checks(&[("Makefile", &makefile), ("setup.py", ""), ("test_a.py", PYTHON)])
    };
    let marks = [format!("pytest: {PYTEST} -m slow"), format!("pytest-2: {PYTEST} -m not slow")];
    assert_eq!(with("pytest -m slow", "pytest -m 'not slow'"), marks);
    let modes = [format!("pytest: MODE=a {PYTEST}"), format!("pytest-2: MODE=b {PYTEST}")];
    assert_eq!(with("MODE=a pytest", "MODE=b pytest"), modes);
    assert_eq!(with("pytest -k quick", "pytest"), [format!("pytest: {PYTEST}")]);
}

#[test]
fn a_runner_of_the_recipe_that_no_check_starts_is_named() {
    let makefile = ("Makefile", "test:\n\tpytest\n\tpython -m doctest a.py\n");
    let choices = proposal(&[makefile, ("setup.py", ""), ("test_a.py", PYTHON)]).choices;
    assert!(
        choices.concat().contains("`make test` runs doctest too, which no check does"),
        "{choices:?}"
    );
}

#[test]
fn test_files_that_cmake_or_phpunit_is_not_given_are_named() {
    let lists = ("CMakeLists.txt", "enable_testing()\nadd_executable(a tests/test_a.c)\n");
    let found = outcome(&[lists, ("tests/test_a.c", ""), ("tests/test_b.c", "")]);
    assert_eq!(found[1..], ["! tests/test_b.c"]);
    let settings =
        ("phpunit.xml", "<testsuite><directory suffix='.php'>./tests/Unit</directory></testsuite>");
    let found = outcome(&[settings, ("tests/Unit/ATest.php", ""), ("tests/BTest.php", "")]);
    assert_eq!(found[1..], ["! tests/BTest.php"]);
}

#[test]
fn a_pipeline_gives_its_command_and_not_the_addresses_of_its_servers() {
    let variables = "env: {DATABASE_URL: 'postgres://db', DJANGO_SETTINGS_MODULE: site.test}";
    let ci = workflow(&[(variables, "python manage.py test --parallel 2 shop && mypy shop")]);
    let files = [(CI, &*ci), ("manage.py", "import django"), ("shop/tests.py", PYTHON)];
    let django =
        "django: DJANGO_SETTINGS_MODULE=site.test python3 -c … {report} manage.py test shop";
    assert_eq!(outcome(&files), [django, "? mypy: mypy shop"]);
}

#[test]
fn django_is_tested_by_pytest_only_with_its_plugin() {
    let with = |list| {
        checks(&[
            ("manage.py", "import django"),
            ("requirements.txt", list),
            ("a/test_a.py", PYTHON),
        ])
    };
    assert_eq!(with("pytest"), ["django: python3 -c … {report} manage.py test"]);
    assert_eq!(with("pytest-django"), [format!("pytest: {PYTEST}")]);
}

#[test]
fn tox_says_where_the_tests_are() {
    let tox = "[testenv]\ncommands = pytest --basetemp={envtmpdir} {posargs:{toxinidir}/checks}\n";
    let files = [("tox.ini", tox), ("checks/test_a.py", PYTHON)];
    assert_eq!(checks(&files), [format!("pytest: {PYTEST} ./checks")]);
}

#[test]
fn a_command_that_runs_a_few_of_the_tests_gives_way_to_the_usual_one() {
    let ci = workflow(&[("", "go test ./a")]);
    let tests = ["a/a_test.go", "b/a_test.go", "c/a_test.go"].map(|path| (path, GO));
    let files = [&[(CI, &*ci), ("go.mod", "")], &tests[..]].concat();
    assert_eq!(outcome(&files), ["go: go test -json -count=1 ./..."]);
}

#[test]
fn suites_that_need_a_browser_or_servers_are_only_offered() {
    let scripts = r#""test": "jest src && playwright test", "test:integration": "jest it""#;
    let ci = workflow(&[("services: {db: {image: postgres}}", "npm run test:integration")]);
    let files = [
        (CI, &*ci),
        ("package.json", &*manifest(scripts)),
        ("src/a.test.js", SCRIPT),
        ("it/a.test.js", SCRIPT),
        ("e2e/a.spec.js", SCRIPT),
    ];
    let expected = [
        "test: npm exec --call jest src --json '--outputFile={report}'",
        "? test:integration: npm run test:integration",
        "! e2e/a.spec.js",
        "! it/a.test.js",
    ];
    assert_eq!(outcome(&files), expected);
}

#[test]
fn tests_that_need_the_application_are_told_by_what_they_load_and_where_they_lie() {
    let jest = manifest(r#""test": "jest""#);
    let with_browser = format!("import puppeteer from 'puppeteer';\n{SCRIPT}");
    let files = [
        ("go.mod", ""),
        ("a.go", ""),
        ("a_test.go", GO),
        ("b/a_test.go", GO),
        ("test/e2e/a_test.go", GO),
        ("ui/package.json", &jest),
        ("ui/a.test.js", &with_browser),
        ("requirements.txt", "pytest"),
        ("checks/test_a.py", PYTHON),
        ("Makefile", "test:\n\tcd ui && npm test\n"),
    ];
    let expected = [
        "go: go test -json -count=1 . ./b/...".into(),
        "? make: make test".into(),
        format!("? pytest: {PYTEST}"),
        format!("? ui:test: npm test -- {JEST}"),
    ];
    assert_eq!(outcome(&files)[..4], expected);
}

#[test]
fn a_pipeline_that_came_with_other_code_is_not_the_projects() {
    let ci = workflow(&[("", "bats test")]);
    assert!(checks(&[("lib/a/.github/workflows/ci.yml", &ci), ("test/a.bats", "")]).is_empty());
}

#[test]
fn integration_tests_that_ci_gives_servers_are_left_out_and_named() {
    let ci = workflow(&[("", "cargo test --lib"), ("services: {db: {}}", "cargo test --test '*'")]);
    let test = "#[test]\nfn a() {}\n";
    let files =
        [(CI, &*ci), ("Cargo.toml", "[package]"), ("src/lib.rs", test), ("tests/a.rs", test)];
    assert_eq!(outcome(&files), ["cargo: cargo test --lib", "! tests/a.rs"]);
}

#[test]
fn a_projects_own_runner_and_settings_go_before_a_guess() {
    let ci = workflow(&[("", "python runtests.py")]);
    let files = [(CI, &*ci), ("setup.py", ""), ("runtests.py", ""), ("tests/test_a.py", PYTHON)];
    assert_eq!(checks(&files), ["test: python runtests.py"]);
    let files = [("manage.py", "django"), ("site/settings/test.py", ""), ("a/tests.py", PYTHON)];
    assert!(checks(&files).concat().ends_with("manage.py test --settings=site.settings.test"));
    let ci = workflow(&[("", "npx mocha --reporter dot spec")]);
    let files = [(CI, &*ci), ("package.json", "{}"), ("spec/a.spec.js", SCRIPT)];
    assert!(
        checks(&files).concat().starts_with("mocha: npm exec --call mocha spec --reporter=xunit")
    );
}

#[test]
fn no_runner_is_left_watching() {
    let jest = "test: npm exec --call jest src --json '--outputFile={report}'";
    assert_eq!(scripts(r#""test": "jest --watchAll src""#), [jest]);
    assert_eq!(scripts(r#""test": "jest -- src""#), [jest]);
    assert!(scripts(r#""test": "vitest""#).concat().starts_with("test: npm test -- --run "));
    assert_eq!(scripts(r#""test": "ng test""#), ["test: CI=true npm test -- --watch=false"]);
}

#[test]
fn what_the_tests_load_is_built_first() {
    let with = |test| {
        let scripts = manifest(r#""test": "ava", "build": "tsup""#);
        checks(&[("package.json", &scripts), ("test/a.js", test)])
    };
    assert_eq!(
        with("import a from '../dist/a.js';"),
        ["test: npm exec --call npm run build && ava --tap"]
    );
    assert_eq!(with("import a from '../src/a.js';"), ["test: npm test -- --tap"]);
}

#[test]
fn a_workspace_has_the_members_that_its_patterns_match() {
    let root = r#"{"workspaces": ["libs/*", "apps/**", "!libs/old", "examples/a-*"],
        "scripts": {"test": "turbo run test"}}"#;
    let folders =
        ["libs/socket.io", "libs/build", "apps/web/site", "examples/a-1", "libs/old", "other"];
    let paths = folders.map(|it| [format!("{it}/package.json"), format!("{it}/a.test.js")]);
    let member = manifest(r#""test": "jest""#);
    let members =
        paths.iter().flat_map(|[manifest, test]| [(&**manifest, &*member), (&**test, SCRIPT)]);
    let found = outcome(&Vec::from_iter(members.chain([("package.json", root)])));
    let ids: Vec<_> = found.iter().filter_map(|it| it.split(':').next()).collect();
    let tested = ["apps/web/site", "examples/a-1", "libs/build", "libs/socket.io"];
    assert_eq!(ids, [&tested[..], &["! libs/old/a.test.js", "! other/a.test.js"]].concat());
}

#[test]
fn members_past_the_limit_of_a_policy_are_named() {
    let paths: Vec<_> = (100..400)
        .map(|it| [format!("p/{it}/package.json"), format!("p/{it}/a.test.js")])
        .collect();
    let member = manifest(r#""test": "node --test""#);
    let members =
        paths.iter().flat_map(|[manifest, test]| [(&**manifest, &*member), (&**test, SCRIPT)]);
    let result = proposal(&Vec::from_iter(members));
    assert_eq!(result.policy.checks.len() + result.unrun_tests.len(), 300);
    assert!(result.choices.concat().contains("a policy holds 256 checks"));
}

/// The members of `p/{a,b,c,d}` whose files are inputs of `a`. `None` if it has no inputs.
fn members_under_a(more: &[(&str, &str)]) -> Option<String> {
    let files = [
        ("package.json", r#"{"workspaces": ["p/*"]}"#),
        (
            "p/a/package.json",
            r#"{"name": "a", "scripts": {"test": "jest"}, "dependencies": {"@x/b": "*"}}"#,
        ),
        ("p/a/a.test.js", SCRIPT),
        ("p/b/package.json", r#"{"name": "@x/b"}"#),
        ("p/c/package.json", r#"{"name": "@x/c"}"#),
        ("p/d/package.json", r#"{"name": "@x/d"}"#),
        ("shared/data", ""),
    ];
    let inputs = proposal(&[&files, more].concat()).policy.checks.remove(0).inputs;
    let has = |path: &str| inputs.matches(&path.parse().unwrap());
    (!inputs.is_empty()).then(|| {
        assert!(["package.json", "babel.config.js", "shared/data"].into_iter().all(has));
        ["a", "b", "c", "d"].into_iter().filter(|it| has(&format!("p/{it}/new.js"))).collect()
    })
}

#[test]
fn a_members_inputs_are_all_but_the_members_that_it_cannot_reach() {
    assert_eq!(members_under_a(&[]).unwrap(), "ab");
    assert_eq!(members_under_a(&[("p/b/b.js", "import '@x/c/inner';")]).unwrap(), "abc");
    assert_eq!(members_under_a(&[("p/a/a.js", "require('../d/d')")]).unwrap(), "abd");
    let through_shared =
        [("p/a/a.js", "import '../../shared/x';"), ("shared/x.ts", "import '@x/d';")];
    assert_eq!(members_under_a(&through_shared).unwrap(), "abd");
    assert_eq!(members_under_a(&[("p/a/a.js", "glob('../*/index.js')")]), None);
    assert_eq!(members_under_a(&[("p/a/a.js", "join(__dirname, '..', name)")]), None);
    assert_eq!(
        members_under_a(&[("p/a/src/a.js", "join(__dirname, '..', '..', 'd')")]).unwrap(),
        "abd"
    );
    assert_eq!(members_under_a(&[("p/a/a.js", "import(`@x/${name}`)")]), None);
    let aliases = r#"{"compilerOptions": {"paths": {"~/*": ["p/c/*"]}}}"#;
    assert_eq!(members_under_a(&[("tsconfig.json", aliases)]), None);
}

#[test]
fn a_crate_outside_the_workspace_gets_a_check_of_its_own() {
    let test = "#[test]\nfn a() {}\n";
    let ci = workflow(&[("", "cargo test --verbose --all-features --target ${{ matrix.target }}")]);
    let files = [
        (CI, &*ci),
        ("Cargo.toml", "[workspace]\nmembers = ['a']\nexclude = ['b']\n"),
        ("a/Cargo.toml", "[package]"),
        ("a/src/lib.rs", test),
        ("b/Cargo.toml", "[package]"),
        ("b/src/lib.rs", test),
    ];
    assert_eq!(
        outcome(&files),
        ["cargo: cargo test --workspace --all-features", "b:cargo: cargo test"]
    );
}

#[test]
fn a_language_without_a_runner_is_tested_as_its_pipeline_does() {
    let ci = workflow(&[("", "mix test --warnings-as-errors")]);
    assert_eq!(
        outcome(&[(CI, &ci), ("test/a_test.exs", "")]),
        ["test: mix test --warnings-as-errors"]
    );
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    let files: &[(&str, &str)] = &[("package.json", "{,}")];
    assert!(proposal(files).choices.concat().starts_with("package.json is not"));
}

#[test]
fn placeholders_are_not_tests() {
    assert!(scripts(r#""test": "echo \"Error: no test specified\" && exit 1""#).is_empty());
    assert!(checks(&[("Makefile", "test := 1\n.PHONY: test\n")]).is_empty());
}

#[test]
fn a_runner_behind_a_wrapper_is_asked_for_its_report() {
    assert_eq!(scripts(r#""test": "timeout 60 env A=b npx ava""#), ["test: npm test -- --tap"]);
    assert_eq!(scripts(r#""test": "./with-database.sh ava""#), ["test: CI=true npm test"]);
}

#[test]
fn a_taskfile_is_followed_with_its_folders_and_variables() {
    let taskfile = "vars: {TAGS: sqlite}\ntasks:\n  generate: go generate\n  lint: go vet
  test:\n    dir: api\n    env: {MODE: test}\n    cmds: ['go test -tags {{.TAGS}} {{.CLI_ARGS}} ./...']\n";
    let files = [("Taskfile.yml", taskfile), ("api/go.mod", ""), ("api/a_test.go", GO)];
    let go = "api:go: MODE=test go test -json -count=1 -tags sqlite ./...";
    assert_eq!(outcome(&files), [go, "? lint: task lint"]);
}

#[test]
fn tasks_of_nox_hatch_and_composer_give_their_options() {
    let nox = "@nox.session\ndef tests(session):\n    session.install('.')
    session.run('pytest', '-m', 'not conda', *session.posargs, env=env)\n";
    let files = [("noxfile.py", nox), ("tests/test_a.py", PYTHON)];
    assert_eq!(checks(&files), [format!("pytest: {PYTEST} -m not conda")]);

    let hatch = "[tool.hatch.envs.test.scripts]\ntest = 'unit'\nunit = 'pytest checks'\n";
    let files = [("pyproject.toml", hatch), ("checks/test_a.py", PYTHON)];
    assert_eq!(checks(&files), [format!("pytest: {PYTEST} checks")]);

    let composer = r#"{"scripts": {"test": ["@putenv APP_MODE=test", "@unit"],
        "unit": "@php -d memory_limit=1G vendor/bin/phpunit -c unit.xml"}}"#;
    let files = [("composer.json", composer), ("tests/ATest.php", "")];
    assert_eq!(checks(&files), ["phpunit: APP_MODE=test phpunit --log-junit={report} -c unit.xml"]);
}

#[test]
fn a_command_that_is_known_in_full_goes_before_one_that_is_not() {
    let ci = workflow(&[("", "go test -tags sqlite ./...")]);
    let makefile = ("Makefile", "test:\n\tgo test -tags $(shell cat tags) ./...\n");
    let files = [(CI, &*ci), makefile, ("go.mod", ""), ("a_test.go", GO)];
    assert_eq!(checks(&files), ["go: go test -json -count=1 -tags sqlite ./..."]);
}

#[test]
fn a_job_for_windows_counts_only_if_no_other_runs_tests() {
    let with = |jobs| {
        let ci = workflow(jobs);
        checks(&[(CI, &ci), ("test/a_test.exs", ""), ("test/ATests.cs", "")])
    };
    let windows = ("runs-on: windows-latest", "dotnet test");
    let (alone, beside) = ([windows], [windows, ("", "mix test")]);
    assert_eq!(with(&alone), ["test: dotnet test"]);
    assert_eq!(with(&beside), ["test: mix test"]);
}

#[test]
fn projects_that_tests_are_run_on_get_no_check() {
    let files = [
        ("go.mod", ""),
        ("a_test.go", GO),
        ("test-projects/a/setup.py", ""),
        ("test-projects/a/test_a.py", PYTHON),
    ];
    assert_eq!(checks(&files), ["go: go test -json -count=1 ./..."]);
}

#[test]
fn a_runner_of_another_language_is_not_started_by_a_package_manager() {
    let ci = workflow(&[("", "bundle exec rspec")]);
    let spec = ("spec/a_spec.rb", "RSpec.describe A do\n  it('a') { expect(a).to eq 1 }\nend\n");
    let files = [(CI, &*ci), ("package.json", "{}"), ("Gemfile", "gem 'rspec'"), spec];
    assert!(checks(&files).concat().starts_with("rspec: bundle exec rspec"));
}

#[test]
fn a_runner_with_no_test_to_run_gets_no_check() {
    let settings = "export default {test: {root: fileURLToPath(import.meta.url)}};";
    let files = [
        ("go.mod", ""),
        ("a_test.go", GO),
        ("web/package.json", &*manifest(r#""test": "vitest", "test:b": "echo none yet""#)),
        ("web/vitest.config.ts", settings),
        ("web/main.ts", ""),
    ];
    assert_eq!(outcome(&files), ["go: go test -json -count=1 ./..."]);
}

#[test]
fn a_second_runner_keeps_the_files_that_its_settings_name() {
    let files = [
        ("package.json", &*manifest(r#""test": "mocha $SPECS", "test:new": "vitest""#)),
        ("vitest.config.ts", "export default {test: {include: ['test/new/*.ts']}};"),
        ("test/old.ts", SCRIPT),
        ("test/new/a.ts", SCRIPT),
    ];
    assert_eq!(checks(&files).len(), 2);
}

#[test]
fn a_script_that_takes_in_browser_tests_gives_way_to_its_unit_tests() {
    let first = |end_to_end: &str| {
        let all = format!(r#""test": "jest", "test:unit": "jest src", "test:e2e": "{end_to_end}""#);
        checks(&[("package.json", &manifest(&all)), ("src/a.test.js", SCRIPT)]).concat()
    };
    assert_eq!(first("jest e2e"), format!("test:unit: npm run test:unit -- {JEST}"));
    assert_eq!(first("jest --config e2e.json"), format!("test: npm test -- {JEST}"));
}

#[test]
fn a_suite_for_which_ci_starts_the_application_is_only_offered() {
    let ci = workflow(&[("", "npm start & npm run test:api")]);
    let scripts = r#""start": "node src/main.js", "test": "jest src", "test:api": "jest api""#;
    let files = [
        (CI, &*ci),
        ("package.json", &*manifest(scripts)),
        ("src/a.test.js", SCRIPT),
        ("api/a.test.js", SCRIPT),
    ];
    assert_eq!(outcome(&files)[1..], ["? test:api: npm run test:api", "! api/a.test.js"]);
}

#[test]
fn a_python_project_depends_on_those_whose_names_it_has() {
    let reached = |more: &[(&str, &str)]| {
        let files = [
            ("libs/a/pyproject.toml", "[project]\ndependencies = ['shop-money', 'pytest']"),
            ("libs/a/tests/test_a.py", PYTHON),
            ("libs/second/pyproject.toml", "[project]\nname = 'shop_money'"),
            ("libs/third/pyproject.toml", ""),
            ("libs/third/src/taxes/__init__.py", ""),
            ("libs/third/tests/helper.py", ""),
            ("libs/fourth/pyproject.toml", ""),
        ];
        let inputs = proposal(&[&files, more].concat()).policy.checks.remove(0).inputs;
        let has = |name: &&str| inputs.matches(&format!("libs/{name}/new.py").parse().unwrap());
        Vec::from_iter(["a", "second", "third", "fourth"].into_iter().filter(has)).join(" ")
    };
    assert_eq!(reached(&[("libs/a/b.py", "import tests")]), "a second");
    assert_eq!(reached(&[("libs/second/b.py", "from taxes.vat import x")]), "a second third");
    assert_eq!(reached(&[("conftest.py", "import taxes")]), "a second third");
    let through_root = [("libs/a/b.py", "import shop"), ("src/shop/c.py", "import taxes")];
    assert_eq!(reached(&through_root), "a second third");
    let plugin = "[project.entry-points.pytest11]\nx = 'x'";
    assert_eq!(reached(&[("libs/third/pyproject.toml", plugin)]), "a second third");
}

#[test]
fn a_task_of_gulp_gives_the_options_that_it_writes_out() {
    let gulpfile = "function test() {
        const words = ['run', 'python', 'manage.py', 'test', '--exclude-tag', 'alone'];
        spawn('pipenv', words);
    }";
    let files = [
        ("gulpfile.config.js", ""),
        ("gulpfile.js", gulpfile),
        ("manage.py", "django"),
        ("a/tests.py", PYTHON),
    ];
    assert_eq!(
        checks(&files),
        ["django: python3 -c … {report} manage.py test --exclude-tag alone"]
    );
}

#[test]
fn a_variable_for_one_target_is_not_another_targets() {
    let makefile = "TESTS ?= tests/unit\nslow: TESTS = tests/slow\ntest slow:\n\tpytest $(TESTS)\n";
    let tests = ["tests/unit/test_a.py", "tests/slow/test_b.py"].map(|path| (path, PYTHON));
    let files = [&[("Makefile", makefile), ("setup.py", "")], &tests[..]].concat();
    assert_eq!(checks(&files), [format!("pytest: {PYTEST} tests/unit")]);
}

#[test]
fn a_recipe_may_start_a_runner_for_which_there_is_no_script() {
    let makefile = ("Makefile", "test:\n\tTZ=GMT npx jest src\n");
    let files = [makefile, ("package.json", "{}"), ("src/a.test.js", SCRIPT)];
    let jest = "jest: TZ=GMT npm exec --call jest src --json '--outputFile={report}'";
    assert_eq!(checks(&files), [jest]);
}

#[test]
fn a_suite_of_empty_files_is_only_offered() {
    let files = [("package.json", &*manifest(r#""test": "mocha test.js""#)), ("test.js", "\n")];
    assert!(outcome(&files).concat().starts_with("? test: npm test"));
}
