//! The formats whose games do not depend on results: one game, round-robin and gauntlet.

use anyhow::{Result, ensure};

use super::{Conclusion, Director, NextStep};
use crate::config::{Format, Settings};
use crate::stats::schedule;
use crate::store::{Entry, EntryId, Tournament};

type Lineups = Box<dyn Iterator<Item = Vec<EntryId>> + Send>;

#[derive(Default)]
pub(super) struct FixedSchedule {
    /// The entries that are not withdrawn, and their line-ups from the first game not queued.
    current: Option<(Vec<EntryId>, Lineups)>,
}

impl FixedSchedule {
    pub(super) async fn next_step(
        &mut self,
        director: &Director<'_>,
        tournament: &Tournament,
    ) -> Result<NextStep> {
        if tournament.played >= tournament.target {
            return Ok(NextStep::Conclude(Conclusion::Played));
        }
        let entries = director.queue.store.entries(tournament.id).await?;
        let is_active = |entry: &EntryId| entries[entry.index()].withdrawn.is_none();
        let active: Vec<EntryId> = EntryId::all(entries.len()).filter(is_active).collect();
        let upcoming = match &mut self.current {
            Some((known, upcoming)) if *known == active => upcoming,
            stale => {
                let upcoming = reschedule(director, tournament, &entries, &active).await?;
                &mut stale.insert((active, upcoming)).1
            }
        };
        let count = director.games_to_queue(tournament, tournament.target);
        Ok(NextStep::Queue(upcoming.take(count).collect()))
    }
}

/// Gives the queued games of withdrawn bots to the others, so that the number of games stands.
async fn reschedule(
    director: &Director<'_>,
    tournament: &Tournament,
    entries: &[Entry],
    active: &[EntryId],
) -> Result<Lineups> {
    let notice = |entry: &Entry| {
        Some(format!("{} is withdrawn: {}", entry.bot.name, entry.withdrawn.as_ref()?))
    };
    let notices: Vec<String> = entries.iter().filter_map(notice).collect();
    let needs_first = director.settings.format != Format::RoundRobin;
    let can_go_on = active.len() >= 2 && (!needs_first || active[0] == EntryId(0));
    ensure!(can_go_on, "the tournament cannot go on: {}", notices.join("; "));
    for notice in &notices {
        tracing::warn!("{notice}");
    }

    let store = &director.queue.store;
    // A run that extends the tournament has another number in its own settings.
    let planned_games = Settings::of(tournament)?.planned_games;
    let mut lineups = lineups_of(director.settings, active, planned_games);
    let mut next_number = 1;
    if active.len() < entries.len() {
        let mut replacements = Vec::new();
        for game in store.queued(tournament.id).await? {
            let has_withdrawn_bot = game.lineup.iter().any(|entry| !active.contains(entry));
            // Games that nobody has begun are replaced too, which keeps the seats balanced.
            if game.attempt == 0 || has_withdrawn_bot {
                let lineup = lineups.nth((game.number - next_number) as usize);
                replacements.extend(lineup.map(|lineup| (game.number, lineup)));
                next_number = game.number + 1;
            }
        }
        store.replace_lineups(tournament.id, &replacements).await?;
        director.queue.queued.notify_one();
    }
    Ok(Box::new(lineups.skip((tournament.scheduled + 1 - next_number) as usize)))
}

/// The format's line-ups among the `active` entries, from the first game.
pub(super) fn lineups_of(
    settings: &Settings,
    active: &[EntryId],
    planned_games: Option<u32>,
) -> Lineups {
    let all_owners = settings.owners();
    let owners: Vec<usize> = active.iter().map(|entry| all_owners[entry.index()]).collect();
    let active = active.to_vec();
    let schedule = match settings.format {
        Format::Single => return Box::new(std::iter::repeat(active)),
        Format::Gauntlet => schedule::gauntlet(&owners, settings.seats),
        _ => schedule::round_robin(&owners, settings.seats, planned_games.unwrap_or(0) as usize),
    };
    Box::new(schedule.map(move |lineup| lineup.into_iter().map(|bot| active[bot]).collect()))
}
