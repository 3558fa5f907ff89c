//! A published site's list of its files' hashes, in the form that `b3sum --check` reads.

use std::collections::BTreeMap;

pub(super) const FILE: &str = "arbiter-hashes.txt";

/// By path within the site.
#[derive(Default)]
pub(super) struct SiteHashes(BTreeMap<String, blake3::Hash>);

impl SiteHashes {
    pub(super) fn add(&mut self, name: &str, contents: &[u8]) {
        self.0.insert(name.into(), blake3::hash(contents));
    }

    pub(super) fn to_text(&self) -> String {
        let lines = self.0.iter().map(|(name, hash)| format!("{hash}  {name}\n"));
        lines.collect::<Vec<_>>().concat()
    }
}
