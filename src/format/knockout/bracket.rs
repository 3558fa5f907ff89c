//! A knockout as its spectators follow it: stages, tables, scores and play-offs.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use crate::format::lineups::{Draw, Knockout, shares_of_win};
use crate::rating::Wins;
use crate::store::{Entry, EntryId, GameRow};

/// The games of one stage, or of one play-off within it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Stage {
    /// From 1.
    pub stage: usize,
    /// From 1, or 0 for the stage's own games.
    pub play_off: usize,
    pub is_final: bool,
    pub tables: Vec<StageTable>,
    /// The bots that pass the stage without a game.
    pub byes: Vec<Contender>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct StageTable {
    /// How many of its bots go on.
    pub slots: usize,
    /// Its games have the numbers from this one on.
    pub first_game: u32,
    pub games: u32,
    pub played: u32,
    /// Most wins first.
    pub bots: Vec<Contender>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Contender {
    pub bot: String,
    pub entry: EntryId,
    /// From 1.
    pub seed: usize,
    pub wins: Wins,
    /// `None` until all the stage's games are played.
    pub result: Option<StageResult>,
}

#[derive(Clone, Copy, Debug, Serialize, strum::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum StageResult {
    Advances,
    Winner,
    PlayOff,
    Out,
}

/// A game's places by seat, with the `disqualified` behind all others. There are none if nobody
/// won.
pub(super) fn places_without(game: &GameRow, disqualified: &[EntryId]) -> Vec<u32> {
    // Earlier releases gave such a game to the last that forfeited, and drew later stages from that.
    let mut places = if game.is_from_before_hashes {
        game.result.places()
    } else {
        game.result.rated_places().unwrap_or_default()
    };
    for (place, entry) in places.iter_mut().zip(&game.lineup) {
        if disqualified.contains(entry) {
            *place = u32::MAX;
        }
    }
    places
}

impl Stage {
    /// `games` are those of its games that are recorded. They follow the first `earlier_games`.
    pub(super) fn new(
        draw: Draw,
        earlier_games: u32,
        games: &[GameRow],
        entries: &[Entry],
        seeding: &[EntryId],
        disqualified: &[EntryId],
    ) -> Self {
        let mut wins: HashMap<EntryId, Wins> = HashMap::new();
        for game in games {
            let places = places_without(game, disqualified);
            for (&entry, share) in game.lineup.iter().zip(shares_of_win(&places)) {
                wins.entry(entry).or_default().0 += share;
            }
        }
        let contender = |&bot: &usize| Contender {
            bot: entries[bot].bot.name.clone(),
            entry: EntryId(bot),
            seed: 1 + seeding.iter().take_while(|entry| entry.index() != bot).count(),
            wins: wins.get(&EntryId(bot)).copied().unwrap_or_default(),
            result: None,
        };
        let mut tables = Vec::new();
        let mut first_game = earlier_games + 1;
        for table in &draw.tables {
            let numbers = first_game..first_game + table.games as u32;
            let mut bots: Vec<Contender> = table.bots.iter().map(contender).collect();
            bots.sort_by_key(|contender| Reverse(contender.wins));
            tables.push(StageTable {
                slots: table.slots,
                first_game,
                games: table.games as u32,
                played: games.iter().filter(|game| numbers.contains(&game.number)).count() as u32,
                bots,
            });
            first_game = numbers.end;
        }
        let bye = |bot| Contender { result: Some(StageResult::Advances), ..contender(bot) };
        let byes = draw.byes.iter().map(bye).collect();
        Self { stage: draw.stage, play_off: draw.play_off, is_final: draw.is_final, tables, byes }
    }

    /// Notes what became of each bot, from a knockout that has just been given this stage's results.
    pub(super) fn conclude(&mut self, knockout: &Knockout) {
        let next = knockout.draw();
        let is_tied = |bot| {
            next.stage == self.stage && next.tables.iter().any(|table| table.bots.contains(&bot))
        };
        for contender in self.tables.iter_mut().flat_map(|table| &mut table.bots) {
            contender.result = Some(match contender.entry.index() {
                bot if knockout.is_out(bot) => StageResult::Out,
                bot if is_tied(bot) => StageResult::PlayOff,
                _ if self.is_final => StageResult::Winner,
                _ => StageResult::Advances,
            });
        }
    }

    /// Makes the final's results agree with the `ranking`, which lacks disqualified teams.
    pub(super) fn name_winners(stages: &mut [Self], ranking: &[(usize, usize)]) {
        let finals = stages.iter_mut().filter(|stage| stage.is_final);
        for contender in finals.flat_map(|stage| &mut stage.tables).flat_map(|it| &mut it.bots) {
            let is_first = ranking.contains(&(contender.entry.index(), 1));
            contender.result = match contender.result {
                Some(StageResult::Winner) if !is_first => Some(StageResult::Out),
                Some(StageResult::Out) if is_first => Some(StageResult::Winner),
                other => other,
            };
        }
    }

    /// As in "Stage 2, play-off 1".
    pub(crate) fn title(&self) -> String {
        let name = if self.is_final { "Final".into() } else { format!("Stage {}", self.stage) };
        if self.play_off == 0 { name } else { format!("{name}, play-off {}", self.play_off) }
    }
}
