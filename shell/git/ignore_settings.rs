//! What git's configuration says about ignoring files.

use std::env;
use std::path::PathBuf;

use ah_core::document::MIB;
use ignore::gitignore::gitconfig_excludes_path;

use super::{Checkout, command};
use crate::files;

pub struct IgnoreSettings {
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
}

impl IgnoreSettings {
    /// As far as the user's own configuration file tells.
    pub fn usual() -> Self {
        Self { excludes_file: gitconfig_excludes_path(), ignores_case: false }
    }
}

impl Checkout {
    pub fn ignore_settings(&self) -> IgnoreSettings {
        let mut settings = IgnoreSettings::usual();
        if !self.may_configure_ignoring() {
            return settings;
        }
        let keys = r"^core\.(excludesfile|ignorecase)$";
        let mut git = self.git(&["config", "-z", "--type=path", "--get-regexp", keys]);
        let answer = command::answer(&mut git).ok().flatten().unwrap_or_default();
        for entry in answer.split(|&byte| byte == 0) {
            if let Some(path) = entry.strip_prefix(b"core.excludesfile\n") {
                settings.excludes_file = Some(self.root.join(files::os_path(path)));
            } else if let Some(value) = entry.strip_prefix(b"core.ignorecase\n") {
                let value = String::from_utf8_lossy(value).to_lowercase();
                settings.ignores_case = matches!(value.as_str(), "true" | "yes" | "on" | "1");
            }
        }
        settings
    }

    /// Spares a hook a process where no file of the configuration touches on the matter.
    fn may_configure_ignoring(&self) -> bool {
        const REDIRECTS: [&str; 4] =
            ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"];
        let home = env::home_dir().unwrap_or_default();
        let shared = env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
        let files = [
            "/etc/gitconfig".into(),
            shared.join("git/config"),
            home.join(".gitconfig"),
            self.common.join("config"),
            self.own.join("config.worktree"),
        ];
        let touches_on_it = |file: &PathBuf| {
            let bytes = files::read(file, MIB).ok().flatten().unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes).to_lowercase();
            ["include", "excludesfile", "ignorecase"].iter().any(|word| text.contains(word))
        };
        REDIRECTS.iter().any(|name| env::var_os(name).is_some()) || files.iter().any(touches_on_it)
    }
}
