//! The classic map, read from the file that is built into the crate.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::{ContinentId, Map, MapDraft, Territory, TerritoryId};

#[derive(Deserialize)]
struct File {
    name: String,
    continent: Vec<ContinentTable>,
    territory: Vec<TerritoryTable>,
}

#[derive(Deserialize)]
struct ContinentTable {
    name: String,
    bonus: u32,
}

#[derive(Deserialize)]
struct TerritoryTable {
    name: String,
    continent: String,
    borders: Vec<String>,
}

static CLASSIC: LazyLock<Arc<Map>> = LazyLock::new(|| {
    Arc::new(read(include_str!("../../data/classic.toml")).expect("the classic map is sound"))
});

fn read(text: &str) -> Option<Map> {
    let file: File = toml::from_str(text).ok()?;
    let territory_id = |name: &String| {
        Some(TerritoryId(file.territory.iter().position(|t| t.name == *name)? as u32))
    };
    let territories = file.territory.iter().map(|table| {
        let continent = file.continent.iter().position(|c| c.name == table.continent)?;
        Some(Territory {
            name: table.name.clone(),
            continent: ContinentId(continent as u32),
            neighbours: table.borders.iter().map(territory_id).collect::<Option<_>>()?,
            position: None,
        })
    });
    let draft = MapDraft {
        territories: territories.collect::<Option<_>>()?,
        continents: file.continent.into_iter().map(|c| (c.name, c.bonus)).collect(),
        name: file.name,
        cards: None,
    };
    Map::new(draft).ok()
}

impl Map {
    /// The classic board: 42 territories on six continents.
    pub fn classic() -> Arc<Map> {
        CLASSIC.clone()
    }

    pub(crate) fn is_classic(&self) -> bool {
        std::ptr::eq(self, &**CLASSIC) || *self == **CLASSIC
    }
}
