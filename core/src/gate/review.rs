//! The course of `ah review`: which group is asked about next, and what the answers come to.

use alloc::collections::VecDeque;

use super::findings::Finding;
use super::items::{Group, Item};
use super::status::Status;
use crate::document::{Code, Level};
use crate::prelude::*;

pub struct Review<'f> {
    open: Vec<&'f Finding>,
    waiting: VecDeque<Group<'f>>,
    answered: usize,
    accepted: Vec<&'f Finding>,
    /// How many findings are left out because a run may settle them.
    pub(crate) held_back: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Accept,
    Skip,
    /// Show the whole of the files' changes.
    More,
    /// Ask about its parts.
    OneByOne,
    /// Skip this group and the rest.
    Quit,
}

impl Answer {
    pub fn read(line: &str) -> Option<Self> {
        Some(match line.trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => Self::Accept,
            "s" | "skip" | "n" | "no" => Self::Skip,
            "m" | "more" => Self::More,
            "o" => Self::OneByOne,
            "q" | "quit" => Self::Quit,
            _ => return None,
        })
    }
}

/// What `ah accept --all` takes.
pub fn acceptable(findings: &[Finding]) -> Vec<&Finding> {
    findings.iter().filter(|it| it.is_open() && it.can_be_accepted()).collect()
}

impl<'f> Review<'f> {
    /// Before a run, what a replay may settle is asked about only if there is nothing else to ask.
    pub fn of(status: &'f Status) -> Self {
        let open = acceptable(&status.findings);
        let is_sure =
            |item: &Item| item.findings().any(|it| it.level == Level::Block || it.outlives_replay);
        let (mut items, mut held_back) = (Item::all(open.iter().copied()), 0);
        if !status.has_run && items.iter().any(is_sure) {
            let unsure = items.extract_if(.., |item| !is_sure(item));
            held_back = unsure.map(|item| item.findings().count()).sum();
        }
        let waiting = Group::all(items).into();
        Self { open, waiting, answered: 0, accepted: Vec::new(), held_back }
    }

    pub fn current(&self) -> Option<&Group<'f>> {
        self.waiting.front()
    }

    /// The number of the current group, and how many there are.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.answered + 1, self.answered + self.waiting.len())
    }

    pub(crate) fn can_split(&self) -> bool {
        self.current().is_some_and(|group| group.split().is_some())
    }

    pub fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Accept | Answer::Skip => {
                let group = self.waiting.pop_front().filter(|_| answer == Answer::Accept);
                self.accepted.extend(group.iter().flat_map(Group::findings));
                self.answered += 1;
            }
            Answer::OneByOne => {
                if let Some(parts) = self.current().and_then(Group::split) {
                    self.waiting.pop_front();
                    parts.into_iter().rev().for_each(|part| self.waiting.push_front(part));
                }
            }
            Answer::Quit => self.waiting.clear(),
            Answer::More => {}
        }
    }

    /// An accepted replay failure settles the doubtful edits that may have made up for it. So it is
    /// left out while the person has not accepted each of those.
    pub fn accepted(&self) -> Vec<&'f Finding> {
        let chosen: BTreeSet<_> = self.accepted.iter().map(|it| it.fingerprint).collect();
        let left = || self.open.iter().filter(|it| !chosen.contains(&it.fingerprint));
        let doubts = Vec::from_iter(left().filter(|it| it.level == Level::Review));
        let would_settle = |failure: &Finding| {
            let is_own = |it: &&Finding| it.code != failure.code && it.is_in_test_of(failure);
            !self.accepted.iter().any(is_own)
                && doubts.iter().any(|it| failure.diff.iter().any(|edit| edit.path == it.path))
        };
        let is_kept = |it: &&Finding| it.code != Code::BaselineTestFails || !would_settle(it);
        self.accepted.iter().copied().filter(is_kept).collect()
    }
}
