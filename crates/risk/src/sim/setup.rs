//! Maps and missions other than the built-in ones.

use std::path::Path;
use std::sync::Arc;

use crate::input::{self, MissionFile};
use crate::mapgen;
use crate::risk::{Game, Map, Rules};

/// Why a map or a game could not be made. For a file, the message has its name and the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

fn setup_error(cause: impl ToString) -> SetupError {
    SetupError(cause.to_string())
}

/// The map of `arbiter play --map random:TERRITORIES --seed SEED`, with 6 to 4,096 territories.
pub fn generate_map(territories: usize, seed: u64) -> Result<Arc<Map>, SetupError> {
    if !mapgen::SIZES.contains(&territories) {
        let (least, most) = mapgen::SIZES.into_inner();
        let cause = format!("a generated map has {least} to {most} territories, not {territories}");
        return Err(SetupError(cause));
    }
    Ok(Arc::new(mapgen::generate(territories, super::key_of(seed).map_seed())))
}

/// Reads a map file in any format that `--map` takes: Domination, Conquest or TOML.
pub fn read_map(path: impl AsRef<Path>) -> Result<Arc<Map>, SetupError> {
    let file = input::read_map(path.as_ref()).map_err(setup_error)?;
    Ok(Arc::new(file.map))
}

/// As [`Game::new`], but with the mission piles of a file that `--missions` takes.
pub fn game_with_missions(
    map: Arc<Map>,
    rules: Rules,
    seats: usize,
    path: impl AsRef<Path>,
) -> Result<Game, SetupError> {
    Game::check_table(&map, &rules, seats).map_err(setup_error)?;
    let file = MissionFile::read(path.as_ref()).map_err(setup_error)?;
    let missions = file.missions(&map, &rules, seats).map_err(setup_error)?;
    Game::with_missions(map, rules, seats, missions).map_err(setup_error)
}
