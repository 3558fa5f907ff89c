//! `arbiter admin backup`: writing what the daemon sends into a folder that can be served.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use arbiter_core::counted;

use super::printed::BackedUp;
use super::{Admin, response, to_error};
use crate::cli::output::{eprint, quoted};
use crate::store::Store;
use crate::usage::usage;
use crate::wire::pb;

/// The database has this name until all else is on disk, so a backup that has one is whole.
const UNFINISHED_DATABASE: &str = "results.db.unfinished";

impl Admin {
    pub(super) async fn back_up(&mut self, folder: &Path) -> Result<()> {
        let database = folder.join(Store::FILE);
        if database.exists() {
            return Err(usage(format!("{} exists already", database.display())));
        }
        let request = self.dialler.request(pb::BackUpRequest { with_files: true });
        let mut parts = response(self.service.back_up(request).await)?;
        let mut backup = Backup { folder, open: None, files: 0 };
        let mut missing = Vec::new();
        while let Some(part) = parts.message().await.map_err(to_error)? {
            if part.is_missing {
                tracing::warn!("the daemon has lost {}, so the backup lacks it", part.path);
                missing.push(part.path);
            } else {
                backup.append(&part)?;
            }
        }
        rustix::fs::sync();
        fs::rename(folder.join(UNFINISHED_DATABASE), &database)
            .and_then(|()| File::open(folder)?.sync_all())
            .with_context(|| format!("cannot write {}", database.display()))?;
        eprint(format!(
            "Saved {}. To restore them, give `arbiter serve` --data {}",
            counted(backup.files, "file", "files"),
            quoted(folder.display())
        ));
        let database = database.to_string_lossy().into();
        self.confirm(&BackedUp { database, files: backup.files, missing })
    }
}

struct Backup<'a> {
    folder: &'a Path,
    /// The file that the last part went to.
    open: Option<(PathBuf, File)>,
    files: u64,
}

impl Backup<'_> {
    fn append(&mut self, part: &pb::BackUpResponse) -> Result<()> {
        let name = if part.path == Store::FILE { UNFINISHED_DATABASE } else { &part.path };
        ensure!(!name.is_empty(), "the daemon is older, and cannot send its files; restart it");
        let stays_inside =
            Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        ensure!(stays_inside, "the daemon sent a file named {name:?}");
        let path = self.folder.join(name);
        self.write(&path, &part.data).with_context(|| format!("cannot write {}", path.display()))
    }

    fn write(&mut self, path: &Path, data: &[u8]) -> std::io::Result<()> {
        if let Some((open, file)) = &mut self.open
            && open == path
        {
            return file.write_all(data);
        }
        let folder = path.parent().unwrap_or(self.folder);
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?;
        file.write_all(data)?;
        self.open = Some((path.into(), file));
        self.files += 1;
        Ok(())
    }
}
