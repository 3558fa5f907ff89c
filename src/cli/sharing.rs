//! Keeping results in a database that other machines share.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::results::Folder;
use crate::config::{RunOptions, Sharing, check_name};
use crate::store::{Database, Store};
use crate::token;
use crate::usage::{OrUsage, usage};

/// In a results folder whose results are elsewhere: the tournament's name, and then where.
const POINTER: &str = "database.txt";

#[derive(clap::Args, Clone, Debug)]
pub(super) struct DatabaseFlag {
    /// Results are in this PostgreSQL database, as in postgres://USER@HOST/NAME
    #[arg(long, value_name = "URL", env = "ARBITER_DATABASE", hide_env_values = true)]
    pub database: Option<Database>,
}

#[derive(clap::Args, Clone, Debug)]
pub(super) struct LeaseFlag {
    /// How long after this machine falls silent others take its work over [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    lease: Option<u64>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Many machines")]
pub(super) struct SharingFlags {
    #[command(flatten)]
    database: DatabaseFlag,
    /// Its name in the database; the same name again resumes [default: the results folder's]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Leave all games to `arbiter worker`
    #[arg(long)]
    no_play: bool,
    #[command(flatten)]
    lease: LeaseFlag,
}

impl LeaseFlag {
    pub(super) fn duration(&self) -> Option<Duration> {
        self.lease.map(Duration::from_secs)
    }
}

impl SharingFlags {
    pub(super) fn options(self) -> Sharing {
        let Self { database: DatabaseFlag { database }, name, no_play, lease } = self;
        Sharing { database, name, no_play, lease: lease.duration() }
    }
}

pub(super) async fn connect(
    database: &Database,
    folder: &Path,
    lease: Option<Duration>,
) -> Result<Store> {
    database.url().or_usage()?;
    Ok(Store::connect(database, folder).await?.with_lease(lease.unwrap_or(Store::DEFAULT_LEASE)))
}

/// The name and the database of the tournament that `folder` has only the logs of.
pub(super) fn pointer(folder: &Path) -> Option<(String, String)> {
    let text = fs::read_to_string(folder.join(POINTER)).ok()?;
    let mut lines = text.lines().map(str::to_owned);
    lines.next().zip(lines.next())
}

pub(super) fn needs_database(folder: &Path, database: &str) -> anyhow::Error {
    let folder = folder.display();
    usage(format!(
        "the results of {folder} are in {database}: give --database or set ARBITER_DATABASE"
    ))
}

/// Whoever reads the folder would get those, and not the database's.
pub(super) fn check_has_no_results(folder: &Path) -> Result<()> {
    if folder.join(Store::FILE).exists() {
        return Err(usage(format!(
            "{} has results of its own: use another folder, or neither --database nor ARBITER_DATABASE",
            folder.display()
        )));
    }
    Ok(())
}

/// A tournament's place in a shared database, whether or not it has begun.
pub(super) struct Shared {
    pub store: Store,
    database: Database,
    /// `None` for a new tournament that is to be named after its new folder.
    pub name: Option<String>,
}

impl Shared {
    /// Connects if the options has a database. A name then stands for the results folder too.
    pub(super) async fn open(options: &mut RunOptions) -> Result<Option<Self>> {
        let Sharing { database, name, no_play, lease } = options.sharing.clone();
        let Some(database) = database else {
            if name.is_some() || no_play || lease.is_some() {
                return Err(usage("--name, --no-play and --lease need --database"));
            }
            return match options.out.as_deref().and_then(|out| Some((out, pointer(out)?))) {
                Some((out, (_, database))) => Err(needs_database(out, &database)),
                None => Ok(None),
            };
        };
        if let Some(name) = &name {
            check_name("name", name).context("the tournament").or_usage()?;
            if name.contains('/') || name.starts_with('.') {
                return Err(usage("a tournament's name has no slash, and no dot at its start"));
            }
            options.out.get_or_insert_with(|| Path::new("results").join(name));
        }
        options.out.as_deref().map_or(Ok(()), check_has_no_results)?;
        let name = name.or_else(|| {
            let out = options.out.as_deref()?;
            Some(pointer(out).map_or_else(|| Folder::name_of(out), |(name, _)| name))
        });
        let store = connect(&database, Path::new(""), lease).await?;
        Ok(Some(Self { store, database, name }))
    }

    /// Settles the tournament's name, and notes in its folder where the results are.
    pub(super) fn point_from(&self, folder: &Folder) -> Result<String> {
        // Other machines name their folders by the time too.
        let unique = || format!("{}-{}", folder.name(), &token::generate()[..4]);
        let name = self.name.clone().unwrap_or_else(unique);
        let path = folder.path.join(POINTER);
        fs::write(&path, format!("{name}\n{}\n", self.database))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(name)
    }
}
