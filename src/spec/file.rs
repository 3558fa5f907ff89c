//! The tournament file. Its paths are relative to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arbiter_core::input::{InputError, read_text, read_toml};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{BotSpec, Budget, DollarLimit, FormatName, RunOptions, SandboxOptions, Sharing};
use crate::game::GameOptions;
use crate::store::Database;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<FormatName>,
    games: Option<u32>,
    seats: Option<usize>,
    seeding: Option<PathBuf>,
    rules: Option<String>,
    #[serde(default)]
    rule: BTreeMap<Spanned<String>, Value>,
    map: Option<String>,
    #[serde(default)]
    maps: Vec<String>,
    missions: Option<PathBuf>,
    time: Option<Value>,
    seed: Option<u64>,
    startup: Option<f64>,
    lag: Option<f64>,
    parallel: Option<u32>,
    processes: Option<usize>,
    concurrency: Option<usize>,
    out: Option<PathBuf>,
    replays: Option<String>,
    listen: Option<String>,
    #[serde(default)]
    journal: bool,
    budget: Option<DollarLimit>,
    budget_tokens: Option<u64>,
    database: Option<Database>,
    name: Option<String>,
    #[serde(default)]
    sandbox: bool,
    #[serde(default)]
    no_sandbox: bool,
    sandbox_cpus: Option<f64>,
    sandbox_memory: Option<u64>,
    sandbox_processes: Option<u64>,
    sandbox_scratch: Option<u64>,
    #[serde(default)]
    sandbox_read: Vec<PathBuf>,
    build_time: Option<u64>,
    build_disk: Option<u64>,
    #[serde(default)]
    build_offline: bool,
    bots_dir: Option<PathBuf>,
    #[serde(default)]
    bots: Vec<String>,
    #[serde(default)]
    bot: Vec<BotTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BotTable {
    run: String,
    name: Option<String>,
    owner: Option<String>,
    folder: Option<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, Value>,
    #[serde(default)]
    params: BTreeMap<String, Value>,
}

/// A value as it would be typed after a flag, so that `3` and `"3"` are the same.
fn as_typed(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

impl RunOptions {
    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        let file: File = read_toml(path, MAX_BYTES)?;
        let base = path.parent().unwrap_or(Path::new(""));
        let from_here = |relative: PathBuf| base.join(relative);
        let working = if base.as_os_str().is_empty() { Path::new(".") } else { base };

        let mut options = Vec::new();
        for (key, value) in file.rule {
            let value = as_typed(value);
            if let Err(error) = GameOptions::check_option(key.get_ref(), &value) {
                let text = read_text(path, MAX_BYTES)?;
                let line =
                    text.bytes().take(key.span().start).filter(|&byte| byte == b'\n').count() + 1;
                return Err(InputError::new(path, Some(line), error.to_string()));
            }
            options.push((key.into_inner(), value));
        }
        let listed = file.bots.into_iter().map(|text| BotSpec::new(text, working));
        let described = file.bot.into_iter().map(|table| BotSpec {
            text: table.run,
            name: table.name,
            owner: table.owner,
            owns_base: table.folder.is_some(),
            base: table.folder.map_or_else(|| working.to_owned(), from_here),
            env: table.env.into_iter().map(|(key, value)| (key, as_typed(value))).collect(),
            params: table.params.into_iter().map(|(key, value)| (key, as_typed(value))).collect(),
        });
        let is_folder = |place: &str| place != "none" && !place.contains("://");
        Ok(Self {
            file: Some(path.to_owned()),
            bots: listed.chain(described).collect(),
            bots_dir: file.bots_dir.map(from_here),
            env: Vec::new(),
            params: Vec::new(),

            format: file.format,
            games: file.games,
            seats: file.seats,
            seeding: file.seeding.map(from_here),
            game: GameOptions {
                origin: None,
                rules: file.rules,
                options,
                maps: file
                    .map
                    .into_iter()
                    .chain(file.maps)
                    .map(|map| (map, base.to_owned()))
                    .collect(),
                missions: file.missions.map(from_here),
            },
            time: file.time.map(as_typed),
            seed: file.seed,
            startup: file.startup,
            lag: file.lag,
            parallel: file.parallel,
            processes: file.processes,
            concurrency: file.concurrency,
            out: file.out.map(from_here),
            replays: file.replays.map(|place| {
                if is_folder(&place) { base.join(place).to_string_lossy().into() } else { place }
            }),
            listen: file.listen,
            journal: file.journal,
            budget: Budget { dollars: file.budget, tokens: file.budget_tokens },
            payer: None,
            sandbox: SandboxOptions {
                sandbox: file.sandbox,
                no_sandbox: file.no_sandbox,
                sandbox_cpus: file.sandbox_cpus,
                sandbox_memory: file.sandbox_memory,
                sandbox_processes: file.sandbox_processes,
                sandbox_scratch: file.sandbox_scratch,
                sandbox_read: file.sandbox_read.into_iter().map(from_here).collect(),
                build_time: file.build_time,
                build_disk: file.build_disk,
                build_offline: file.build_offline,
            },
            sharing: Sharing { database: file.database, name: file.name, ..Sharing::default() },
        })
    }
}
