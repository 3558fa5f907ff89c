//! Folders of maps, each with an index of what its maps must read as. Our own has one case of each
//! quirk. Real maps belong to other people, so they are not in the repository:
//!
//! ```sh
//! COMMUNITY_MAPS=/path/to/folder cargo test -p arbiter-risk community -- --ignored
//! ```

use std::sync::Arc;

use super::*;
use crate::risk::Map;

pub(crate) fn own_folder() -> PathBuf {
    in_crate("tests/data/maps")
}

pub(crate) fn community_folder() -> PathBuf {
    std::env::var_os("COMMUNITY_MAPS").expect("COMMUNITY_MAPS names a folder of maps").into()
}

#[test]
fn our_own_maps_read_as_their_index_says() {
    read_indexed(&own_folder());
}

#[test]
#[ignore = "needs a folder of maps in COMMUNITY_MAPS"]
fn community_maps_read_as_their_index_says() {
    read_indexed(&community_folder());
}

/// Checks each map against the folder's `INDEX.tsv`, and returns those that can be played.
pub(crate) fn read_indexed(folder: &Path) -> Vec<Arc<Map>> {
    let index = std::fs::read_to_string(folder.join("INDEX.tsv")).expect("it has an INDEX.tsv");
    let rows = index.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| row[0].ends_with(".map")).collect();
    let mut playable = Vec::new();
    for row in rows {
        let name = row[0];
        let counts = &row[1..5];
        let verdict = row[5];
        let quirks = row[6];
        let path = folder.join(name);
        if let Some(causes) = verdict.strip_prefix("refused: ") {
            let message = read_map(&path).expect_err(name).to_string();
            for cause in causes.split("; ") {
                assert!(message.contains(&cause.replace('\'', "\"")), "{message}");
            }
            continue;
        }
        let MapFile { map, format, warnings } = read_map(&path).unwrap();
        assert!(name.starts_with(&format.to_lowercase()), "{name}");
        let found = [
            map.territories().len(),
            map.continents().len(),
            map.territories().iter().map(|t| t.neighbours.len()).sum(),
            map.continents().iter().map(|c| c.bonus as usize).sum(),
        ];
        assert_eq!(found.map(|count| count.to_string()), counts, "{name}");

        let warns = |words: &str| warnings.iter().any(|warning| warning.contains(words));
        assert_eq!(warns("out of reach"), verdict.contains("out of reach"), "{name}: {warnings:?}");
        for (quirk, words) in [
            ("one-way", "one-way borders are kept"),
            ("self-border", "to itself"),
            ("duplicate-border", "repeated borders"),
            ("duplicate-name", "repeated names"),
            ("empty-continent", "empty continents"),
            ("split-continent", "split in parts"),
        ] {
            assert_eq!(warns(words), quirks.contains(quirk), "{name}: {quirk}: {warnings:?}");
        }
        if let Ok(cards) = std::fs::read_to_string(path.with_extension("cards")) {
            let wilds = map.cards().iter().filter(|card| card.territory.is_none()).count();
            assert_eq!(wilds, 2, "{name}");
            assert_eq!(warns(" wild"), cards.matches("wildcard").count() != 2, "{name}");
            assert_eq!(map.cards().len() - wilds, map.territories().len(), "{name}");
        }
        playable.push(Arc::new(map));
    }
    assert!(!playable.is_empty());
    playable
}
