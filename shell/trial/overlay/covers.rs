//! Which folders get an overlay.
//!
//! An overlay does not show the mounts below its folder, so a folder with any is split into its
//! children. The files directly in such a folder stay as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::Access;
use rustix::process::{getegid, geteuid};

use crate::files;

/// The whole file system, and the disks that a desktop mounts.
const TOPS: [&str; 2] = ["/", "/run/media"];
/// Views of the kernel, which hold nobody's files.
const KERNEL: [&str; 2] = ["/proc", "/sys"];
/// Devices, and the meeting places of running programs. Only named folders in them are covered.
const LIVE: [&str; 2] = ["/dev", "/run"];
/// Anyone may write in these, whoever owns the folders above.
const SHARED: [&str; 2] = ["/tmp", "/var/tmp"];

/// A folder with mounts and more children than this, such as Docker's store, would take seconds to
/// cover. Only named folders in it are.
const MOST_CHILDREN: usize = 256;

pub struct Covers {
    /// Without an overlay on each of these, there is no trial.
    pub essential: BTreeSet<PathBuf>,
    pub others: BTreeSet<PathBuf>,
}

impl Covers {
    pub fn plan(essential: &[&Path], written: &[PathBuf]) -> io::Result<Self> {
        let table = MountTable::parse(&fs::read("/proc/self/mountinfo")?);
        let whole = |folder: &&Path| {
            let folder = files::canonical(folder)?;
            match table.first_below(&folder) {
                Some(mount) => Err(io::Error::other(format!("{} is a mount", mount.display()))),
                None => Ok(table.top_of_own(&folder)),
            }
        };
        let essential: BTreeSet<_> = essential.iter().map(whole).collect::<io::Result<_>>()?;

        let written = written.iter().map(PathBuf::as_path).chain(SHARED.map(Path::new));
        let written = written
            .filter_map(|path| files::canonical(path).ok())
            .filter(|path| path.is_dir() && rustix::fs::access(path, Access::WRITE_OK).is_ok());
        let mut pending: Vec<_> = written.map(|folder| table.top_of_own(&folder)).collect();
        pending.extend(TOPS.map(PathBuf::from));

        let mut others = BTreeSet::new();
        while let Some(folder) = pending.pop() {
            let is_passed_over = KERNEL.iter().any(|view| folder.starts_with(view))
                || LIVE.iter().any(|live| folder == Path::new(live))
                || essential.contains(&folder);
            if is_passed_over {
                continue;
            }
            if table.first_below(&folder).is_some() {
                let children = subfolders(&folder);
                if children.len() <= MOST_CHILDREN {
                    pending.extend(children);
                }
            } else if table.takes_writes(&folder) && folder.is_dir() {
                others.insert(folder);
            }
        }
        Ok(Self { essential, others })
    }
}

pub fn is_own(folder: &Path) -> bool {
    let user = (geteuid().as_raw(), getegid().as_raw());
    fs::metadata(folder).is_ok_and(|folder| (folder.uid(), folder.gid()) == user)
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|it| it.path())
        .collect()
}

/// The mount points, each with whether anything could be written there.
struct MountTable(BTreeMap<PathBuf, bool>);

impl MountTable {
    /// A line is `ID PARENT DEVICE ROOT POINT OPTIONS [TAG]... - TYPE SOURCE OPTIONS`. Of two with
    /// one point, the later is on top.
    fn parse(mountinfo: &[u8]) -> Self {
        let mount = |line: &[u8]| {
            let mut fields = line.split(|&byte| byte == b' ').skip(4);
            let (point, options) = (fields.next()?, fields.next()?);
            let kind = fields.skip_while(|field| field != b"-").nth(1)?;
            // To open an automounter's folder is to wait for its server.
            let takes_writes = options.starts_with(b"rw") && kind != b"autofs";
            Some((files::os_path(&unescape(point)).into_owned(), takes_writes))
        };
        Self(mountinfo.split(|&byte| byte == b'\n').filter_map(mount).collect())
    }

    fn first_below(&self, folder: &Path) -> Option<&PathBuf> {
        self.0.keys().find(|point| point.starts_with(folder) && *point != folder)
    }

    fn takes_writes(&self, folder: &Path) -> bool {
        folder.ancestors().find_map(|above| self.0.get(above)) != Some(&false)
    }

    /// Where the overlay must start for `folder` to be writable. A write copies every folder above
    /// it into the upper layer, and in a user namespace only the user's own can be copied.
    fn top_of_own(&self, folder: &Path) -> PathBuf {
        let own = folder.ancestors().take_while(|it| is_own(it) && self.first_below(it).is_none());
        own.last().unwrap_or(folder).into()
    }
}

/// The kernel writes white space and backslashes as `\040` and the like.
fn unescape(field: &[u8]) -> Vec<u8> {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(<[u8]>::split_first_chunk::<3>) {
        bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mount_table_tells_where_writes_can_land() {
        let table = MountTable::parse(
            b"1 0 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n\
              2 1 8:2 / /media/my\\040disk rw - ext4 /dev/sda2 rw\n\
              3 2 8:3 / /media/my\\040disk ro - ext4 /dev/sda3 ro\n\
              4 1 0:4 / /net rw shared:2 master:3 - autofs systemd-1 rw\n",
        );
        let below = |folder: &str| table.first_below(folder.as_ref());
        assert_eq!(below("/media"), Some(&"/media/my disk".into()));
        assert_eq!((below("/media/my disk"), below("/med")), (None, None));
        let takes_writes = |folder: &str| table.takes_writes(folder.as_ref());
        assert_eq!(["/home", "/media/my disk/a", "/net"].map(takes_writes), [true, false, false]);
    }
}
