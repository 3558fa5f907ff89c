//! A published site's list of its files' hashes, in the form that `b3sum --check` reads.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

pub(super) const FILE: &str = "arbiter-hashes.txt";

/// By path within the site.
#[derive(Default)]
pub(crate) struct SiteHashes(pub BTreeMap<String, blake3::Hash>);

impl SiteHashes {
    /// `None` if the folder is not a site.
    pub(crate) fn read(site: &Path) -> Result<Option<Self>> {
        let path = site.join(FILE);
        if !path.is_file() {
            return Ok(None);
        }
        let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let mut hashes = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let (hash, name) = line.split_once("  ").unwrap_or_default();
            let place = || format!("{}, line {number}", path.display());
            hashes.0.insert(name.into(), hash.parse().with_context(place)?);
        }
        Ok(Some(hashes))
    }

    pub(super) fn add(&mut self, name: &str, contents: &[u8]) {
        self.0.insert(name.into(), blake3::hash(contents));
    }

    pub(super) fn to_text(&self) -> String {
        let lines = self.0.iter().map(|(name, hash)| format!("{hash}  {name}\n"));
        lines.collect::<Vec<_>>().concat()
    }
}
