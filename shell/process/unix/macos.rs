//! macOS: a command is a child of `ah`'s own, and there is no sandbox.

#![expect(unsafe_code, reason = "libproc has no safe binding")]

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::process::ExitCode;

use ah_core::execution::outcome::Trouble;
use ah_core::execution::sandbox::refusal;
use rustix::process::Pid;

use super::leader::{Direct, Leader, Output};
use crate::process::Launch;

const MAX_MEMBERS: usize = 1024;

pub fn start(launch: &Launch, output: Output) -> Result<Box<dyn Leader>, Trouble> {
    match launch.sandbox {
        Some(_) => Err(Trouble::NoSandbox(refusal("macOS has no namespaces"))),
        None => Direct::start(launch, output),
    }
}

pub fn serve_if_asked() -> Option<ExitCode> {
    None
}

/// macOS refuses to signal a group in which only zombies are left. This tells that case from a
/// group with a member that may not be signalled.
///
/// False too when the group cannot be listed in full, or a member cannot be inspected.
pub fn has_only_zombies(group: Pid) -> bool {
    let mut members: [libc::pid_t; MAX_MEMBERS] = [0; MAX_MEMBERS];
    let size = size_of_val(&members) as c_int;
    // SAFETY: the call writes at most `size` bytes, which is the size of `members`.
    let count = unsafe {
        libc::proc_listpgrppids(group.as_raw_nonzero().get(), members.as_mut_ptr().cast(), size)
    };
    // The unreaped leader is always a member, so zero means failure. A full list may be cut short.
    usize::try_from(count)
        .ok()
        .filter(|count| (1..MAX_MEMBERS).contains(count))
        .is_some_and(|count| members.into_iter().take(count).all(is_zombie))
}

fn is_zombie(process: libc::pid_t) -> bool {
    const INCLUDE_ZOMBIES: u64 = 1;
    let mut info = MaybeUninit::<libc::proc_bsdinfo>::zeroed();
    let size = size_of_val(&info) as c_int;
    // SAFETY: the call writes at most `size` bytes, which is the size of `info`. The structure
    // holds only integers, so it is valid from the moment it is zeroed.
    let (written, info) = unsafe {
        let room = info.as_mut_ptr().cast();
        let written =
            libc::proc_pidinfo(process, libc::PROC_PIDTBSDINFO, INCLUDE_ZOMBIES, room, size);
        (written, info.assume_init())
    };
    written == size && info.pbi_status == libc::SZOMB
}
