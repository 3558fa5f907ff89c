//! Map files. Each format's reader makes a [`Listing`], and one piece of code checks them all.

mod cards;
mod conquest;
mod domination;
mod listing;
mod native;
mod sections;
mod warnings;

use std::path::Path;

use self::listing::Listing;
use self::sections::Sections;
use arbiter_referee::input::read_text;

use super::InputError;
use crate::risk::Map;

const MAX_BYTES: u64 = 4 << 20;

/// What was read from a map file.
#[derive(Debug)]
pub struct MapFile {
    /// The map itself.
    pub map: Map,
    /// `Domination`, `Conquest` or `TOML`.
    pub format: &'static str,
    /// What is odd about the map, but can be played.
    pub warnings: Vec<String>,
}

/// Reads a map in any of the three formats, whatever the file is called.
pub fn read_map(path: &Path) -> Result<MapFile, InputError> {
    let text = read_text(path, MAX_BYTES)?;
    let (format, listing) = list(path, &text)?;
    let (map, warnings) = listing.into_map(path)?;
    Ok(MapFile { map, format, warnings })
}

fn list(path: &Path, text: &str) -> Result<(&'static str, Listing), InputError> {
    let sections = Sections::new(text);
    if sections.has("countries") {
        Ok(("Domination", domination::read(path, &sections)?))
    } else if sections.has("territories") {
        Ok(("Conquest", conquest::read(&sections).map_err(|error| error.within(path))?))
    } else if native::is_recognised(text) {
        Ok(("TOML", native::read(path, text)?))
    } else if text.trim().is_empty() {
        Err(InputError::new(path, None, "the file is empty"))
    } else {
        let cause = "this is not a map: it has no [countries] (Domination), \
                     [Territories] (Conquest) or [[territory]] (TOML)";
        Err(InputError::new(path, None, cause))
    }
}
