//! What a failed case printed, read so that two runs can be compared.

use regex::Regex;

use crate::prelude::*;

/// A file's name and a line in it.
const PLACE: &str = r"([\w.-]+\.[A-Za-z]+):(\d+)(:\d+)?";
/// Addresses, times, the number of a thread, and the marks that point at a column.
const NOISE: &str = r"0x[0-9a-f]{6,}|\(\d+\.\d+s\)|' \(\d+\)|(?m:^[ ~]*\^[\^~]*$)";

pub(super) struct Reader {
    place: Regex,
    noise: Regex,
}

impl Reader {
    pub(super) fn new() -> Option<Self> {
        Some(Self { place: Regex::new(PLACE).ok()?, noise: Regex::new(NOISE).ok()? })
    }

    /// Without what differs from run to run, or moves when code is added above it.
    pub(super) fn gist(&self, output: &str) -> String {
        self.noise.replace_all(&self.place.replace_all(output, "$1"), "").into()
    }

    /// The lines that it names in the files of `names`, which tell one assertion from another.
    pub(super) fn places(
        &self,
        output: &str,
        names: &BTreeSet<String>,
    ) -> BTreeSet<(String, String)> {
        let place =
            |it: regex::Captures| Some((it.get(1)?.as_str().into(), it.get(2)?.as_str().into()));
        let places = self.place.captures_iter(output).filter_map(place);
        places.filter(|(name, _): &(String, String)| names.contains(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_of_one_failure_have_one_gist() {
        let gist = |output| Reader::new().unwrap().gist(output);
        let first = gist("thread 'a' (412) panicked at src/a.rs:40:9:\ngot 2 at 0x7f00aa10");
        assert_eq!(first, gist("thread 'a' (977) panicked at src/a.rs:45:9:\ngot 2 at 0x7f00bb20"));
        assert_eq!(gist("> a; a\n  ^\nE 3"), gist("> a; a\n     ^\nE 3"));
        assert_ne!(first, gist("thread 'a' (412) panicked at src/a.rs:40:9:\ngot 3 at 0x7f00aa10"));
    }
}
