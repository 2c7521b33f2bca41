use proptest::prelude::*;

use super::*;

fn diff(old: &str, new: &str) -> TextDiff {
    TextDiff::new(&"a".parse().unwrap(), [old, new], Some([1, 1]))
}

fn lines(sections: &[Section]) -> Vec<&str> {
    sections.iter().flat_map(|it| &it.lines).map(String::as_str).collect()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

#[test]
fn an_edited_line_stands_beside_what_it_became_with_its_context() {
    let sections = diff("a\nb\nc\nx = 1.50\nd\n", "a\nb\nc\nlog()\nx = 1.75\nd\n").whole();
    assert_eq!(lines(&sections), [" b", " c", "+log()", "-x = 1.50", "+x = 1.75", " d"]);
    let words = sections[0].words.iter().map(|it| (&*it.before, &*it.after));
    assert_eq!(Vec::from_iter(words), [("", "log()"), ("1.50", "1.75")]);
    assert_eq!(sections[0].line, Some(2));
}

#[test]
fn a_long_line_is_cut_around_its_change() {
    let line = |middle| format!("{}{middle}{}", "é, ".repeat(900), ", b".repeat(900));
    let sections = diff(&line("old"), &line("new")).whole();
    let [old, new] = lines(&sections)[..] else { panic!("{sections:?}") };
    assert!(old.contains("old") && new.contains("new") && new.len() < 200, "{old}\n{new}");
}

#[test]
fn a_change_is_found_far_into_a_huge_line() {
    let line = |middle| format!("{}{middle}{}", "é, ".repeat(50_000), ", b".repeat(50_000));
    let sections = diff(&line("old"), &line("new, newer")).whole();
    let words = Replacement { before: "old".into(), after: "new, newer".into() };
    assert_eq!(Vec::from_iter(sections.iter().flat_map(|it| &it.words)), [&words]);
}

#[test]
fn a_long_line_with_many_changes_counts_those_that_it_does_not_show() {
    let line = |value| format!("check(total({value})); ").repeat(100);
    let sections = diff(&line(1), &line(2)).whole();
    assert_eq!(lines(&sections).last(), Some(&"\\92 more changes in this line not shown"));
    assert_eq!(sections[0].words.len(), 8);
}

#[test]
fn what_cannot_be_seen_is_spelled_out() {
    let shown = |old, new| lines(&diff(old, new).whole()).join("|");
    assert_eq!(shown("a b", "a b "), "-a·b|+a·b·");
    assert_eq!(shown("\ta", "    a"), "-→a|+····a");
    assert_eq!(shown("9 AM", "9\u{202f}AM"), r"-9 AM|+9\u{202f}AM");
    assert_eq!(shown("\x1b[31mx", "\x1b[32mx"), r"-\u{1b}[31mx|+\u{1b}[32mx");
    assert_eq!(shown("a\n", "a"), " a|+(no newline at the end)");
}

#[test]
fn a_long_change_gives_the_page_of_the_line_and_counts_the_rest() {
    let version = |add| numbered(100, |n| format!("assert f({n}) == {}", n + add));
    let sections = diff(&version(0), &version(1)).around(Some(70));
    let shown = lines(&sections);
    assert!(shown.contains(&"-assert f(70) == 70") && shown.contains(&"+assert f(70) == 71"));
    assert_eq!(shown.last(), Some(&"\\160 more changed lines not shown"));
}

#[test]
fn lines_that_are_asked_for_come_without_the_rest_of_an_insertion() {
    let wanted = 50..52;
    let sections = diff("", &numbered(100, |n| n.to_string())).within([&[], &[wanted]]);
    assert_eq!((lines(&sections), sections[0].line), (vec!["+50", "+51"], Some(50)));
}

proptest! {
    #[test]
    fn the_two_sides_never_read_the_same(old in "[ab \t\n\u{200b}]{0,12}", new in "[ab \t\n\u{200b}]{0,12}") {
        let sections = diff(&old, &new).whole();
        let read = |unwanted| {
            let lines = sections.iter().flat_map(Section::marked_lines).filter(|it| it.sign != unwanted);
            Vec::from_iter(lines.map(|it| it.text.trim_end()))
        };
        prop_assert_eq!(read(Sign::Added) == read(Sign::Removed), old == new);
    }
}
