//! The folder of a published site. A new site is written beside the old one, and takes its place
//! only when it is whole. Files that are not the site's own are left alone.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::site_hashes::{self, SiteHashes};
use crate::files;
use crate::usage::usage;

pub(super) const INDEX: &str = "index.html";
pub(super) const REPLAYS: &str = "public-replays";
const FOLDERS: [&str; 3] = ["page", "api", REPLAYS];
/// Inside the site's folder, so that it is on the same file system.
const DRAFT: &str = ".arbiter-draft";

/// What has been written of it is removed when this is dropped.
pub(super) struct DraftSite {
    site: PathBuf,
    draft: PathBuf,
    hashes: SiteHashes,
    lock: File,
}

impl DraftSite {
    pub(super) fn begin(site: &Path) -> Result<Self> {
        let shown = site.display();
        let opened = fs::create_dir_all(site).and_then(|()| File::open(site));
        let lock = opened.with_context(|| format!("cannot make {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another arbiter is using {shown}"),
            locked => locked.with_context(|| format!("cannot lock {shown}"))?,
        }
        check_is_replaceable(site)?;
        let draft = site.join(DRAFT);
        // Left by a run that was killed.
        files::remove_folder(&draft)?;
        for folder in FOLDERS {
            let made = fs::create_dir_all(draft.join(folder));
            made.with_context(|| format!("cannot write in {shown}"))?;
        }
        Ok(Self { site: site.into(), draft, hashes: SiteHashes::default(), lock })
    }

    pub(super) fn write(&mut self, name: &str, contents: &[u8]) -> Result<()> {
        self.hashes.add(name, contents);
        self.write_unlisted(name, contents)
    }

    fn write_unlisted(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.draft.join(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = made.and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("cannot write {}", self.site.join(name).display()))
    }

    pub(super) fn finish(self) -> Result<()> {
        let list = self.hashes.to_text();
        self.write_unlisted(site_hashes::FILE, list.as_bytes())?;
        let replaced = self.replace_old_site();
        replaced.with_context(|| format!("cannot replace the site in {}", self.site.display()))
    }

    fn replace_old_site(&self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        rustix::fs::syncfs(&self.lock)?;
        // First, since it is what shows the rest to be a site's.
        fs::rename(self.draft.join(INDEX), self.site.join(INDEX))?;
        for folder in FOLDERS {
            match fs::rename(self.site.join(folder), self.draft.join(format!("old-{folder}"))) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                moved => moved?,
            }
            fs::rename(self.draft.join(folder), self.site.join(folder))?;
        }
        fs::rename(self.draft.join(site_hashes::FILE), self.site.join(site_hashes::FILE))?;
        self.lock.sync_all()
    }
}

impl Drop for DraftSite {
    fn drop(&mut self) {
        if let Err(error) = files::remove_folder(&self.draft) {
            tracing::warn!("{error:#}");
        }
    }
}

/// The paths within `site` of the files that are the site's own, in order.
pub(crate) fn files_of_site(site: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let parts = [INDEX].into_iter().chain(FOLDERS).map(|name| site.join(name));
    for part in parts.filter(|part| part.exists()) {
        for entry in WalkDir::new(part).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                names.push(entry.path().strip_prefix(site)?.to_string_lossy().into());
            }
        }
    }
    Ok(names)
}

fn check_is_replaceable(folder: &Path) -> Result<()> {
    let index = fs::read_to_string(folder.join(INDEX));
    if index.is_ok_and(|text| text.contains("data-mode=\"published\"")) {
        return Ok(());
    }
    let mut names = [INDEX, site_hashes::FILE].into_iter().chain(FOLDERS);
    match names.find(|name| folder.join(name).exists()) {
        None => Ok(()),
        Some(name) => Err(usage(format!(
            "{} has a {name} that `arbiter publish` did not write; name another folder",
            folder.display()
        ))),
    }
}
