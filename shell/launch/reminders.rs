//! Tells of a silent check from a thread, so that a slow terminal cannot hold up its supervisor.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use ah_core::document::policy::Check;
use ah_core::gate::silence::Silence;
use ah_core::render;

use crate::clock::now_ms;
use crate::terminal;

/// Calls `run`, which is to hand the check's output to the function that it gets.
pub fn while_running<R>(check: &Check, run: impl FnOnce(&dyn Fn(&[u8])) -> R) -> R {
    let silence = Mutex::new(Silence::new(now_ms(), check.timeout_ms));
    let silence = || silence.lock().unwrap_or_else(PoisonError::into_inner);
    let (running, ended) = mpsc::channel::<()>();
    let remind = move || {
        let patience = || Duration::from_millis(silence().patience_ms(now_ms()));
        while ended.recv_timeout(patience()) == Err(RecvTimeoutError::Timeout) {
            let reminder = silence().reminder(now_ms());
            reminder.iter().for_each(|it| terminal::err(render::gate::check_silent(check, it)));
        }
    };
    thread::scope(|scope| {
        // Without a thread there are no reminders.
        let _ = thread::Builder::new().spawn_scoped(scope, remind);
        let result = run(&|output| silence().hear(now_ms(), output));
        drop(running);
        result
    })
}
