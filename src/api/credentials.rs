//! What `arbiter admin` needs to reach a daemon: its address, and the admin token. The token lives
//! in a private file or a variable, and never in an argument.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use arbiter_referee::input::read_text;

use crate::files::{self, Readers};
use crate::token;

pub(crate) const DEFAULT_FOLDER: &str = "arbiter-data";
/// Where the daemon leaves its address, for `arbiter admin` on the same machine.
const ADDRESS_FILE: &str = "address";
const TOKEN_FILE: &str = "admin-token";
const VARIABLE: &str = "ARBITER_ADMIN_TOKEN";
const MIN_CHARS: usize = 20;
const MAX_BYTES: u64 = 1024;

pub(crate) fn token(folder: &Path) -> Result<String> {
    let (token, source) = match std::env::var_os(VARIABLE) {
        Some(token) => (token.to_string_lossy().into_owned(), VARIABLE.to_owned()),
        None => {
            let path = folder.join(TOKEN_FILE);
            let shown = path.display().to_string();
            let metadata = path.metadata().with_context(|| {
                format!(
                    "name the daemon's folder with --data, or set {VARIABLE}: cannot read {shown}"
                )
            })?;
            let is_private = metadata.permissions().mode() & 0o077 == 0;
            ensure!(is_private, "others can read {shown}; use `chmod 600`");
            (read_text(&path, MAX_BYTES)?, shown)
        }
    };
    let token = token.trim();
    ensure!(
        token.len() >= MIN_CHARS && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "the token in {source} must be {MIN_CHARS} or more printable ASCII characters, with no space"
    );
    Ok(token.to_owned())
}

/// As [`token`], making the file if there is no token anywhere.
pub(super) fn token_or_new(folder: &Path) -> Result<String> {
    let path = folder.join(TOKEN_FILE);
    if std::env::var_os(VARIABLE).is_none() && !path.exists() {
        files::write(&path, Readers::Owner, token::generate() + "\n")?;
    }
    token(folder)
}

pub(super) fn write_address(folder: &Path, address: &str) -> Result<()> {
    files::write(&folder.join(ADDRESS_FILE), Readers::Usual, format!("{address}\n"))
}

pub(crate) fn address(folder: &Path) -> Result<String> {
    read_text(&folder.join(ADDRESS_FILE), MAX_BYTES)
        .context("name the daemon's folder with --data, or give its --address")
}
