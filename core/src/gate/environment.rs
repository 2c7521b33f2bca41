//! The environment of a check under `verify` and `ci`: cleared, then filled by name.

use crate::document::policy::Policy;
use crate::execution::bind::RESTRAINTS;

/// Where things are and how text is shown. None of these changes which tests run.
#[rustfmt::skip]
const PASSED_BY_DEFAULT: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "CI",
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
    "CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN",
    "GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE",
    "JAVA_HOME", "M2_HOME", "MAVEN_HOME", "GRADLE_USER_HOME",
    "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION",
    "NVM_DIR", "VOLTA_HOME", "PNPM_HOME", "COREPACK_HOME", "ASDF_DIR", "ASDF_DATA_DIR",
    "GEM_HOME", "GEM_PATH", "DOTNET_ROOT", "DEVELOPER_DIR", "SDKROOT",
];

impl Policy {
    /// Whether checks inherit the variable of this name.
    pub fn passes_variable(&self, name: &str) -> bool {
        PASSED_BY_DEFAULT.contains(&name)
            || RESTRAINTS.contains(&name)
            || name.starts_with("LC_")
            || self.names_variable(name)
    }

    /// Whether the owner asked for the variable by name, so that its value may be a secret.
    pub fn names_variable(&self, name: &str) -> bool {
        self.environment.pass.iter().any(|passed| passed == name)
    }
}
