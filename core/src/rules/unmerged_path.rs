use super::{Detection, Explanation, Rule};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::Trees;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A file has an unresolved merge conflict.",
    why: "Until the conflict is resolved, nobody can say which version will be committed.",
    fix: "Resolve the conflict and `git add` the file, or abort the merge.",
    bad: "`git status` lists the file under \"Unmerged paths\".",
    good: "The conflict is resolved and staged.",
};

pub(crate) fn detection(trees: &dyn Trees, path: &ProjectPath) -> Detection {
    Detection::of_file(Code::UnmergedPath, trees, path, "git lists this file as unmerged")
}
