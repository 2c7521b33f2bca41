use super::{Detect, Detection, Explanation, RepositoryState, Rule};
use crate::document::Code;
use crate::engine::Trees;
use crate::prelude::*;

pub(super) const RULE: Rule =
    Rule { explanation: EXPLANATION, detect: &[Detect::Repository(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A file has an unresolved merge conflict.",
    why: "Until the conflict is resolved, nobody can say which version will be committed.",
    fix: "Resolve the conflict and `git add` the file, or abort the merge.",
    bad: "`git status` lists the file under \"Unmerged paths\".",
    good: "The conflict is resolved and staged.",
};

fn detect(trees: &dyn Trees, state: &RepositoryState) -> Vec<Detection> {
    let message = "git lists this file as unmerged";
    state
        .unmerged
        .iter()
        .map(|path| Detection::of_file(Code::UnmergedPath, trees, path, message))
        .collect()
}
