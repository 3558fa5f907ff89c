//! Keeping each results folder's replays to itself, so that it can be moved and copied.
//!
//! A place within the folder is stored as a relative path, and goes with it. The name of a place
//! elsewhere ends with a mark of the folder, which a move keeps and a copy does not. A copy thus
//! knows that the place is not its own, and makes itself another before it writes.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;

use crate::store::{Store, Tournament};
use crate::usage::usage;

/// How a new tournament in `folder` stores `place`, which [`crate::store::Replays::place_for`] gave.
pub(super) fn for_new_tournament(folder: &Path, place: String) -> Result<String> {
    let within = Path::new(&place).strip_prefix(std::path::absolute(folder)?);
    match within {
        Ok(relative) => Ok(relative.to_string_lossy().into()),
        Err(_) if is_elsewhere(&place) => Ok(place + &mark_of(folder)?),
        Err(_) if !place.is_empty() && has_replays(&folder.join(&place)) => Err(usage(format!(
            "{} has replays but no results, and new ones would overwrite them; use another --out",
            folder.join(place).display()
        ))),
        Err(_) => Ok(place),
    }
}

/// Gives a tournament that resumes in `folder` a place of its own, unless it has one.
pub(super) async fn take_over(
    folder: &Path,
    store: &Store,
    tournament: &mut Tournament,
) -> Result<()> {
    if is_own(folder, tournament)? {
        return Ok(());
    }
    let own = format!("{}{}", tournament.replays, mark_of(folder)?);
    tracing::info!(
        "another folder may use {}, so this one's replays go to {own}",
        tournament.replays
    );
    store.copy_replays(tournament, &own).await?;
    tournament.replays = own;
    Ok(())
}

/// Whether no folder but this one writes where the tournament's replays are.
pub(super) fn is_own(folder: &Path, tournament: &Tournament) -> Result<bool> {
    Ok(!is_elsewhere(&tournament.replays) || tournament.replays.ends_with(&mark_of(folder)?))
}

fn is_elsewhere(place: &str) -> bool {
    place.contains("://") || Path::new(place).is_absolute()
}

fn has_replays(folder: &Path) -> bool {
    let mut files = folder.read_dir().into_iter().flatten().flatten();
    files.any(|file| file.path().extension().is_some_and(|ending| ending == "replay"))
}

fn mark_of(folder: &Path) -> Result<String> {
    let metadata = folder.metadata()?;
    let identity = format!("{} {:?}", metadata.ino(), metadata.created().ok());
    Ok(format!("-{}", &blake3::hash(identity.as_bytes()).to_hex()[..8]))
}
