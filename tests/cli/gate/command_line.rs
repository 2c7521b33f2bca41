//! What every command has in common.

use std::process::Stdio;

use super::*;
use crate::sandbox::AH;

#[test]
fn bad_flags_cannot_be_judged_and_json_gets_an_error_document() {
    let project = project();
    for arguments in [
        &["inspect", "--json", "--nope"][..],
        &["inspect", "--json", "--json"],
        &["--json", "inspect", "--json"],
        &["inspect", "--format", "json", "--base-ref", "main", "--base-ref", "main"],
        &["inspect", "--json", "--format", "text"],
        &["ci", "--json"],
    ] {
        let error = project.ah(arguments).exits(2).json();
        assert_eq!(
            (&error["kind"], &error["code"]),
            (&json!("error"), &json!("USAGE")),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_closed_stdout_changes_no_verdict() {
    let project = project();
    project.remove(TEST);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status =
        project.command(AH).arg("inspect").stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn colour_is_for_those_who_want_it() {
    let project = project();
    let coloured = |variables: &[&str]| {
        let mut inspect = project.command(AH);
        project
            .run(inspect.arg("inspect").envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert_eq!(
        [coloured(&[]), coloured(&["CLICOLOR_FORCE"]), coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn every_command_has_an_example_and_completions() {
    let anywhere = Sandbox::new();
    let script = anywhere.ah(&["completions", "bash"]).exits(0).stdout;
    let mut commands: Vec<Vec<String>> = vec![vec![]];
    while let Some(command) = commands.pop() {
        let words: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = anywhere.ah(&words).exits(0).says("Example").stdout;
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        for name in
            listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help")
        {
            assert!(script.contains(name));
            commands.push([command.clone(), vec![name.into()]].concat());
        }
    }
}
