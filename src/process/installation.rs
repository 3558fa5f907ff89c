//! The files of the arbiter's own that bots need in order to start. An upgrade removes and replaces
//! them under a running arbiter, and a bot that fails meanwhile is not to blame.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use crate::spec::python::Python;

/// The path that this program had when it was first asked for. Once the file has been replaced,
/// Linux gives a path that leads nowhere.
pub(crate) fn arbiter_program() -> Result<&'static Path> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    let path = PATH.get_or_init(|| {
        let path = std::env::current_exe().ok()?;
        let original = path.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
        Some(original.map(PathBuf::from).unwrap_or(path))
    });
    path.as_deref().context("cannot find the arbiter's own program")
}

/// Those files at one moment, each with when it was last changed, if it was there.
pub(crate) struct Installation(Vec<(PathBuf, Option<(i64, i64)>)>);

impl Installation {
    pub(crate) fn now() -> Self {
        let mut paths = Vec::from_iter(arbiter_program().ok().map(Path::to_owned));
        if let Some(python) = Python::in_use() {
            paths.push(python.program.clone().into());
            paths.extend(python.library_files.iter().cloned());
        }
        Self(paths.into_iter().map(|path| (path.clone(), changed_at(&path))).collect())
    }

    /// Fails unless they were all there, and are still the same.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        for (path, then) in &self.0 {
            if then.is_none() || changed_at(path) != *then {
                bail!("{} has been removed or replaced", path.display());
            }
        }
        Ok(())
    }
}

fn changed_at(path: &Path) -> Option<(i64, i64)> {
    let file = path.metadata().ok()?;
    Some((file.ctime(), file.ctime_nsec()))
}
