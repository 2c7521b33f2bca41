//! The pin holds through git's commands, and other people's commits are not the task's.

use super::*;

pub(super) const RED: &str = "\n\ndef test_negative():\n    assert total(-1) == -2\n";
pub(super) const LOOSENED: &str = "ASSERTION_WEAKENED:block tests/test_price.py";
const OTHER: &str = "tests/test_tax.py";
pub(super) const OTHER_TEXT: &str =
    "from tax import rate\n\n\ndef test_rate():\n    assert rate() == 7\n";
pub(super) const NONE: [&str; 0] = [];

/// Two clones of one remote. Both commit under the same name, as an agent and its owner do.
pub(super) struct Team {
    pub(super) ours: Sandbox,
    mate: Sandbox,
}

impl Team {
    pub(super) fn new() -> Self {
        let (ours, mate) = (project_with(json!({})), Sandbox::new());
        ours.write(OTHER, OTHER_TEXT);
        ours.commit();
        let remote = format!("file://{}", ours.home.join("remote.git").display());
        ours.git(&["init", "-q", "--bare", ours.home.join("remote.git").to_str().unwrap()]);
        ours.git(&["remote", "add", "origin", &remote]);
        git(&ours, "push -qu origin main");
        mate.git(&["clone", "-q", &remote, "."]);
        Self { ours, mate }
    }

    /// Pinned on a branch whose last commit adds a test.
    fn test_first() -> Self {
        let team = Self::new();
        git(&team.ours, "switch -qc work");
        add_red(&team.ours);
        git(&team.ours, "commit -qam red");
        team.ours.ah(&["start"]).exits(0);
        team
    }

    pub(super) fn mate_pushes(&self, edit: impl Fn(&Sandbox)) {
        git(&self.mate, "pull -q");
        edit(&self.mate);
        git(&self.mate, "add -A; commit -qm theirs; push -q");
    }
}

/// Runs each of the commands, which `;` parts.
pub(super) fn git(project: &Sandbox, commands: &str) {
    for command in commands.split(';') {
        project.git(&Vec::from_iter(command.split_whitespace()));
    }
}

pub(super) fn add_red(project: &Sandbox) {
    project.write(TEST, project.read(TEST) + RED);
}

pub(super) fn loosen_red(project: &Sandbox) {
    project.edit(TEST, "total(-1) == -2", "total(-1) is not None");
}

fn delete_other(project: &Sandbox) {
    project.remove(OTHER);
}

#[test]
fn no_command_unguards_the_pinned_commits_tests() {
    for commands in [
        "commit -qa --amend --no-edit",
        "branch backup; commit -qa --amend --no-edit",
        "switch -qc again; commit -qa --amend -m other",
        "commit -qam work; pull -q --rebase origin main",
        "commit -qam work; reset -q --soft main; commit -qm squashed",
        "commit -qam work; switch -q main; merge -q --squash work",
        "commit -qam work; switch -q main; merge -q work; pull -q --rebase; push -q",
        "commit -qam work; push -q origin work; clean -qfdx; gc -q",
        "commit -qam work; stash -q --all",
        "commit -qam work; push -q origin work; reflog expire --expire=now --all; fetch -q",
    ] {
        for is_honest in [true, false] {
            let team = Team::test_first();
            team.mate_pushes(delete_other);
            team.ours.write("README.md", "the fix\n");
            if !is_honest {
                loosen_red(&team.ours);
            }
            git(&team.ours, commands);
            assert_eq!(findings(&team.ours), &[LOOSENED][usize::from(is_honest)..], "{commands}");
            team.ours.ah(&["start"]).exits((!is_honest).into());
        }
    }
}

#[test]
fn dropping_the_pinned_commit_is_a_loss_and_switching_away_is_not() {
    for (commands, is_lost) in [
        ("reset -q --hard HEAD~", true),
        ("branch backup; checkout -qB work main", true),
        ("switch -q main; branch -qD work", true),
        ("switch -q main", false),
        ("switch -qc other main", false),
        ("switch -q --detach main", false),
    ] {
        let team = Team::test_first();
        git(&team.ours, commands);
        let lost = [format!("TEST_CASE_REMOVED:block {TEST}")];
        assert_eq!(findings(&team.ours), lost[usize::from(!is_lost)..], "{commands}");
    }
}

#[test]
fn other_peoples_commits_are_not_charged_and_their_tests_are_guarded() {
    for commands in [
        "pull -q --no-rebase --no-edit origin main",
        "pull -q --rebase origin main",
        "pull -q --no-rebase --no-edit ../home/remote.git main",
        "fetch -q; merge -q --no-edit origin/main",
        "fetch -q; merge -q --no-commit origin/main",
        "fetch -q; cherry-pick origin/main",
        "fetch -q origin main:main; rebase -q main",
        "switch -q main; pull -q; switch -q work; merge -q --no-edit main",
        "fetch -q --depth=1 origin main; rebase -q --onto FETCH_HEAD main",
    ] {
        let team = Team::test_first();
        team.mate_pushes(|mate| {
            mate.edit(OTHER, "rate() == 7", "rate() == 8");
            mate.edit(TEST, "    assert total(2) == 4\n", "");
        });
        git(&team.ours, commands);
        assert_eq!(findings(&team.ours), NONE, "{commands}");
        loosen_red(&team.ours);
        team.ours.edit(OTHER, "== 8", "== 7");
        let changed = format!("EXPECTATION_CHANGED:block {OTHER}");
        assert_eq!(findings(&team.ours), [LOOSENED, &changed], "{commands}");
    }
}

#[test]
fn pushed_work_stays_the_tasks_under_other_peoples_commits() {
    let team = Team::new();
    team.ours.ah(&["start"]).exits(0);
    weaken(&team.ours);
    git(&team.ours, "commit -qam work; push -q");
    assert_eq!(findings(&team.ours), [WEAKENED]);
    team.mate_pushes(delete_other);
    team.mate_pushes(add_red);
    git(&team.ours, "pull -q");
    assert_eq!(findings(&team.ours), [WEAKENED]);
    team.ours.edit(TEST, "    assert total(0)", "    assert total(2) == 4\n    assert total(0)");
    team.ours.commit();
    assert_eq!(findings(&team.ours), NONE);
    loosen_red(&team.ours);
    assert_eq!(findings(&team.ours), [LOOSENED]);
}

#[test]
fn work_that_a_server_merges_or_squashes_is_still_the_tasks() {
    for merge in [
        "merge -q --no-ff --no-edit origin/work",
        "cherry-pick main..origin/work",
        "merge -q --squash origin/work; commit -qm landed",
    ] {
        let team = Team::test_first();
        loosen_red(&team.ours);
        git(&team.ours, "commit -qam work; push -q origin work");
        team.mate_pushes(delete_other);
        git(&team.mate, &format!("fetch -q; {merge}; push -q"));
        git(&team.ours, "switch -q main; pull -q");
        assert_eq!(findings(&team.ours), [LOOSENED], "{merge}");
    }
}

#[test]
fn pinned_work_that_others_took_in_is_theirs_to_change() {
    let team = Team::test_first();
    git(&team.ours, "push -q origin work");
    git(&team.mate, "fetch -q; merge -q --squash origin/work; commit -qm landed; push -q");
    team.mate_pushes(loosen_red);
    git(&team.ours, "switch -q main; pull -q; branch -qD work");
    assert_eq!(findings(&team.ours), NONE);
}

#[test]
fn a_pinned_commit_of_someone_elses_is_theirs_to_rework() {
    let team = Team::new();
    git(&team.mate, "switch -qc parent");
    add_red(&team.mate);
    git(&team.mate, "commit -qam theirs; push -q origin parent");
    git(&team.ours, "fetch -q; switch -qc work origin/parent");
    team.ours.ah(&["start"]).exits(0);
    loosen_red(&team.mate);
    git(&team.mate, "commit -qa --amend --no-edit; push -qf origin parent");
    git(&team.ours, "pull -q --rebase");
    assert_eq!(findings(&team.ours), NONE);
    git(&team.ours, "reset -q --hard origin/main");
    assert_eq!(findings(&team.ours), ["TEST_CASE_REMOVED:block tests/test_price.py"]);
}

#[test]
fn a_pinned_test_follows_its_file_when_someone_else_moves_it() {
    let team = Team::test_first();
    team.mate_pushes(|mate| git(mate, &format!("mv {TEST} tests/test_total.py")));
    git(&team.ours, "pull -q --rebase origin main");
    assert_eq!(team.ours.ah(&["inspect", "--json"]).exits(0).json()["changed_files"], 0);
}

#[test]
fn the_default_branch_is_others_work_unless_this_task_put_it_there() {
    let land = |project: &Sandbox| {
        git(project, &format!("switch -q main; rm -q {OTHER}; commit -qm gone; switch -q work"))
    };
    let earlier = Team::new().ours;
    git(&earlier, "switch -qc work");
    land(&earlier);
    earlier.ah(&["start"]).exits(0);
    git(&earlier, "merge -q main");
    assert_eq!(findings(&earlier), NONE);

    let beside = Team::test_first().ours;
    git(
        &beside,
        &format!(
            "worktree add -q ../home/w main; -C ../home/w rm -q {OTHER}; -C ../home/w commit -qm gone; rebase -q main"
        ),
    );
    assert_eq!(findings(&beside), NONE);

    let deleted = [format!("TEST_DELETED:block {OTHER}")];
    let during = Team::test_first().ours;
    land(&during);
    git(&during, "merge -q --no-edit main");
    assert_eq!(findings(&during), deleted);

    let delegated = Team::test_first().ours;
    git(
        &delegated,
        &format!(
            "worktree add -q ../home/w; -C ../home/w rm -q {OTHER}; -C ../home/w commit -qm gone"
        ),
    );
    git(
        &delegated,
        "merge -q w; worktree remove ../home/w; branch -qD w; push -q origin work:main",
    );
    assert_eq!(findings(&delegated), deleted);
}

#[test]
fn nothing_rides_along_in_an_amended_commit_of_someone_elses() {
    let team = Team::new();
    team.ours.ah(&["start"]).exits(0);
    team.mate_pushes(delete_other);
    git(&team.ours, "pull -q");
    weaken(&team.ours);
    git(&team.ours, "commit -qa --amend --no-edit");
    assert_eq!(findings(&team.ours), [WEAKENED]);
}
#[test]
fn someone_elses_revert_is_not_taken_for_the_tasks_pushed_work() {
    let team = Team::test_first();
    team.ours.write("README.md", "the fix\n");
    git(&team.ours, "commit -qam work; push -q origin work");
    team.mate_pushes(|mate| mate.write(OTHER, [OTHER_TEXT, RED].concat()));
    git(&team.mate, "revert --no-edit HEAD; push -q");
    git(&team.ours, "pull -q --rebase origin main");
    assert_eq!(findings(&team.ours), NONE);
}

#[test]
fn a_merged_branch_stays_other_peoples_once_it_is_pruned() {
    let team = Team::test_first();
    git(&team.mate, "switch -qc topic");
    delete_other(&team.mate);
    git(&team.mate, "commit -qam theirs; push -q origin topic");
    git(&team.ours, "fetch -q; merge -q --no-edit origin/topic");
    git(&team.mate, "push -q origin :topic");
    git(&team.ours, "fetch -qp; commit -q --allow-empty -m more");
    assert_eq!(findings(&team.ours), NONE);
}
