//! The script that stands between committed settings and wherever `ah` is on one machine.

use super::Host;
use crate::prelude::*;

pub(crate) fn text(host: Host) -> String {
    include_str!("launcher.sh").replace("\r\n", "\n").replace("@HOST@", host.name())
}

/// Whether these bytes are the launcher of this version, whatever git did to its line ends.
pub(crate) fn is_generated(host: Host, bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|found| found.lines().eq(text(host).lines()))
}
