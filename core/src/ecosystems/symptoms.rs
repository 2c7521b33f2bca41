//! What tools print when a run fails for another reason than its tests.

use regex::Regex;

use crate::prelude::*;

/// What a run could not find on the machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lack {
    Program,
    Library,
    Server,
    DiskSpace,
}

/// A group, where there is one, holds the name of what is missing.
#[rustfmt::skip]
const LACKS: &[(Lack, &str)] = &[
    (Lack::DiskSpace, r"No space left on device"),
    (Lack::Library, r"error while loading shared libraries: ([^\s:]+)"),
    (Lack::Library, r"([^\s:]+): cannot open shared object file"),
    (Lack::Library, r"Library not loaded: (\S+)"),
    (Lack::Library, r"(?:ModuleNotFoundError|ImportError|python[\d.]*): No module named '?([\w.]+)"),
    (Lack::Library, r#"(?:Cannot find (?:module|package)|Failed to resolve import) ['"]([^'"\n]+)"#),
    (Lack::Library, r"cannot load such file -- (\S+)"),
    (Lack::Library, r"Could not find (?:gem )?'?([\w-]+).* in (?:locally installed gems|any of the)"),
    (Lack::Library, r"(?:no required module provides|cannot find module providing) package ([^\s:;]+)"),
    (Lack::Library, r"no matching package named `([^`\n]+)` found"),
    (Lack::Library, r"The system library `([^`\n]+)` required by"),
    (Lack::Library, r"Could not resolve (?:dependencies for project|all \w+ for configuration)"),
    (Lack::Library, r"(?:cannot find|unable to find library) -l(\S+?):?\s"),
    (Lack::Library, r"fatal error: (\S+\.h\w*): No such file"),
    (Lack::Library, r#"(?:Cannot open file|Failed opening required) ['"]\S*(vendor/autoload\.php)"#),
    (Lack::Library, r#"\n  (?:Could NOT find |Could not find a package configuration file provided by\s+")([\w-]+)"#),
    (Lack::Program, r"command not found: (\S+)"),
    (Lack::Program, r"([^\s:]+): command not found"),
    (Lack::Program, r": \d+: (?:exec: )?([^\s:]+): not found"),
    (Lack::Program, r"(?:make(?:\[\d+\])?|env): ['‘]?([^\s:'’]+)['’]?: No such file or directory"),
    (Lack::Program, r#"exec: \\?"([^"\\\n]+)\\?": executable file not found"#),
    (Lack::Program, r"spawn(?:Sync)? (\S+) ENOENT"),
    (Lack::Program, r"(?:linker `|no such command: `)([^`\n]+)`"),
    (Lack::Program, r#"Cannot run program "([^"\n]+)""#),
    (Lack::Program, r"No such file or directory: '([\w-]+)'\s+\S*subprocess\.py"),
    (Lack::Server, r"(?i:connection refused)|ECONNREFUSED|Cannot connect to the Docker daemon"),
];

/// How runners say that they, or a process of theirs, did not get to the end.
#[rustfmt::skip]
const CRASHES: &[&str] = &[
    "INTERNALERROR>", "!! KeyboardInterrupt", "!! _pytest.outcomes.Exit", "crashed while running",
    "\npanic: ", "\nfatal error: ", "(signal: ", "The forked VM terminated",
];

/// How they say that a run stopped at a failure, or would fail even if its tests passed.
#[rustfmt::skip]
const OBJECTIONS: &[&str] = &[
    "!! Interrupted: ", "!! stopping after ", "Vitest caught ",
    "FAIL Required test coverage", "Coverage failure: ", "coverage threshold for",
    "ERROR: Coverage for ", "is below the expected minimum coverage",
];

/// What `output` says is missing, with its name if that is told.
pub(crate) fn lacks(output: &str) -> impl Iterator<Item = (Lack, Option<&str>)> {
    LACKS.iter().filter_map(|&(lack, pattern)| {
        let found = Regex::new(pattern).ok()?.captures(output)?;
        Some((lack, found.get(1).map(|name| name.as_str())))
    })
}

/// The line in which `output` tells of a crash.
pub(crate) fn crash(output: &str) -> Option<String> {
    line_with(CRASHES, output)
}

/// The line in which `output` says that more went wrong than failed tests.
pub(crate) fn beside_tests(output: &str) -> Option<String> {
    crash(output).or_else(|| line_with(OBJECTIONS, output))
}

fn line_with(signs: &[&str], output: &str) -> Option<String> {
    let output = format!("\n{output}");
    let at = signs.iter().find_map(|sign| output.find(sign))?;
    let start = output.get(..=at)?.rfind('\n')? + 1;
    Some(output.get(start..)?.lines().next()?.trim_matches(['!', ' ']).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_missing_is_named() {
        use Lack::*;
        for (output, lack, name) in [
            ("sh: 1: jest: not found", Program, "jest"),
            ("./test.sh: line 3: psql: command not found", Program, "psql"),
            ("bundler: command not found: rspec", Program, "rspec"),
            ("make: ctest: No such file or directory", Program, "ctest"),
            ("/usr/bin/env: ‘node’: No such file or directory", Program, "node"),
            ("Error: spawn ffmpeg ENOENT", Program, "ffmpeg"),
            ("error: linker `cc` not found", Program, "cc"),
            ("/usr/bin/python3: No module named pytest", Library, "pytest"),
            ("E   ModuleNotFoundError: No module named 'yaml'", Library, "yaml"),
            ("Error: Cannot find module 'left-pad'", Library, "left-pad"),
            ("t: error while loading shared libraries: libz.so.1: cannot", Library, "libz.so.1"),
            ("Cannot open file \"/app/vendor/autoload.php\".", Library, "vendor/autoload.php"),
            ("CMake Error at a (message):\n  Could NOT find ZLIB (missing: a)", Library, "ZLIB"),
            ("ld: cannot find -lpq: No such file or directory", Library, "pq"),
        ] {
            assert_eq!(lacks(output).next(), Some((lack, Some(name))), "{output}");
        }
        assert!(LACKS.iter().all(|(_, pattern)| Regex::new(pattern).is_ok()));
    }

    #[test]
    fn an_ordinary_failure_is_no_symptom() {
        for output in ["assert 'user: not found' == ''", "No such file or directory: 'a.csv'"] {
            assert_eq!((lacks(output).next(), beside_tests(output)), (None, None));
        }
    }

    #[test]
    fn the_whole_line_of_another_failure_is_given() {
        let said = beside_tests("F\n!!!! stopping after 1 failures !!!!\n1 failed");
        assert_eq!(said.as_deref(), Some("stopping after 1 failures"));
        assert_eq!(beside_tests("panic: nil map\n").as_deref(), Some("panic: nil map"));
    }
}
