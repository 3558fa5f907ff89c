//! `arbiter map check`: what was read from a map file.

use std::path::PathBuf;

use anyhow::Result;
use arbiter_risk::input::{MapFile, read_map};
use arbiter_risk::mapgen;
use arbiter_risk::risk::Map;
use serde::Serialize;

use super::output::{TextTable, print, print_json};
use crate::usage::{OrUsage, usage};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say what was read from a map, with warnings
    #[command(
        after_help = "Examples:\n  arbiter map check europe.map\n  arbiter map check random:60 --json"
    )]
    Check {
        /// A Domination, Conquest or TOML map; or `classic`, or `random:N` for one such map
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "MapReport"))]
pub(super) struct Report<'a> {
    territories: usize,
    continents: usize,
    /// One for each direction.
    borders: usize,
    bonus_sum: u32,
    warnings: &'a [String],
    name: &'a str,
    format: &'a str,
    cards: usize,
}

pub(super) fn run(Command::Check { file, json }: Command) -> Result<()> {
    let made = |map, format| MapFile { map, format, warnings: Vec::new() };
    let MapFile { map, format, warnings } =
        match file.to_str().map(|name| (name, name.strip_prefix("random:"))) {
            Some(("classic", _)) => made(Map::clone(&Map::classic()), "built in"),
            Some((_, Some(size))) => {
                made(mapgen::generate(mapgen::size(size).map_err(usage)?, [0; 32]), "generated")
            }
            _ => read_map(&file).or_usage()?,
        };
    let report = Report {
        territories: map.territories().len(),
        continents: map.continents().len(),
        borders: map.territories().iter().map(|territory| territory.neighbours.len()).sum(),
        bonus_sum: map.continents().iter().map(|continent| continent.bonus).sum(),
        warnings: &warnings,
        name: map.name(),
        format,
        cards: map.cards().len(),
    };
    if json {
        return print_json(&report);
    }
    let mut table = TextTable::new(["<continent", "territories", "bonus"]);
    for continent in map.continents() {
        table.push([
            continent.name.clone(),
            continent.territories.len().to_string(),
            continent.bonus.to_string(),
        ]);
    }
    let Report { territories, continents, borders, bonus_sum, name, cards, .. } = report;
    let warnings: String = warnings.iter().map(|warning| format!("\nwarning: {warning}")).collect();
    print(format!(
        "{name} ({format}): {territories} territories, {continents} continents worth {bonus_sum}, \
         {borders} borders counting each direction, {cards} cards\n\n{table}{warnings}"
    ))
}
