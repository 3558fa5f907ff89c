//! The formats whose games do not depend on results: one game, round-robin and gauntlet.

use anyhow::{Result, ensure};

use super::{Call, Conclusion, Director};
use crate::config::{Format, Settings};
use crate::stats::schedule::{self, Schedule};
use crate::store::{Entry, Tournament};

#[derive(Default)]
pub(super) struct Listed {
    /// The entries that are not withdrawn, and their schedule from the first game not queued.
    current: Option<(Vec<usize>, Schedule)>,
}

impl Listed {
    pub(super) async fn call(
        &mut self,
        director: &Director,
        tournament: &Tournament,
    ) -> Result<Call> {
        if tournament.played >= tournament.target {
            return Ok(Call::Conclude(Conclusion::Played));
        }
        let entries = director.store.entries(tournament.id).await?;
        let active: Vec<usize> =
            (0..entries.len()).filter(|&entry| entries[entry].withdrawn.is_none()).collect();
        let upcoming = match &mut self.current {
            Some((known, upcoming)) if *known == active => upcoming,
            stale => {
                let upcoming = reschedule(director, tournament, &entries, &active).await?;
                &mut stale.insert((active, upcoming)).1
            }
        };
        Ok(Call::Queue(upcoming.take(director.room(tournament)).collect()))
    }
}

/// Gives the queued games of withdrawn bots to the others, so that the number of games stands.
async fn reschedule(
    director: &Director,
    tournament: &Tournament,
    entries: &[Entry],
    active: &[usize],
) -> Result<Schedule> {
    let withdrawn = entries.iter().filter_map(|entry| {
        Some(format!("{} is withdrawn: {}", entry.bot.name, entry.withdrawn.as_ref()?))
    });
    let withdrawn: Vec<String> = withdrawn.collect();
    let needs_first = director.settings.format != Format::RoundRobin;
    let can_go_on = active.len() >= 2 && (!needs_first || active[0] == 0);
    ensure!(can_go_on, "the tournament cannot go on: {}", withdrawn.join("; "));
    withdrawn.iter().for_each(|news| tracing::warn!("{news}"));

    let (mut schedule, mut next_number) = (schedule_of(&director.settings, active), 1);
    let mut replacements = Vec::new();
    for game in director.store.queued(tournament.id).await? {
        // Games that nobody has begun move too, which keeps the seats balanced.
        if !withdrawn.is_empty()
            && (game.attempt == 0 || game.lineup.iter().any(|entry| !active.contains(entry)))
        {
            replacements.extend(
                schedule
                    .nth((game.number - next_number) as usize)
                    .map(|lineup| (game.number, lineup)),
            );
            next_number = game.number + 1;
        }
    }
    director.store.replace_lineups(tournament.id, &replacements).await?;
    director.signals.queued.notify_one();
    Ok(Box::new(schedule.skip((tournament.scheduled + 1 - next_number) as usize)))
}

fn schedule_of(settings: &Settings, active: &[usize]) -> Schedule {
    let (all_owners, active) = (settings.owners(), active.to_vec());
    let owners: Vec<usize> = active.iter().map(|&entry| all_owners[entry]).collect();
    let among_active = match settings.format {
        Format::Single => return Box::new(std::iter::repeat(active)),
        Format::Gauntlet => schedule::gauntlet(&owners, settings.seats),
        _ => schedule::round_robin(&owners, settings.seats),
    };
    Box::new(among_active.map(move |lineup| lineup.into_iter().map(|bot| active[bot]).collect()))
}
