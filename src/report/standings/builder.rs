//! Adding games up, one at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use arbiter_core::{Ending, SeatResult};

use super::{FaultListing, Lister, Meeting, Standing, Standings, Truces};
use crate::rating::{GameCounts, Ratings, Wins, fit};
use crate::store::{EntryId, GameRow};

/// A bot's named numbers past this many are dropped, so that it cannot swell the standings.
const MAX_METRICS: usize = 64;
/// A ladder lists for each bot only those that it met most, or its standings would grow as the
/// square of its bots.
const LADDER_MEETINGS: usize = 32;

pub(super) struct StandingsBuilder {
    results: GameCounts,
    /// By entry.
    bots: Vec<BotTotals>,
    excluded: Vec<usize>,
    games: u32,
    excluded_games: u32,
    endings: BTreeMap<&'static str, u32>,
    seats: usize,
    is_ladder: bool,
}

#[derive(Clone, Default)]
struct BotTotals {
    games: u32,
    /// Some game of its had a winner.
    is_rated: bool,
    last_game: u32,
    adjudicated_wins: Wins,
    seat_games: [u32; 6],
    seat_wins: [Wins; 6],
    faults: BTreeMap<&'static str, (u32, FaultListing)>,
    decisions: u64,
    seconds: f64,
    lag_seconds: f64,
    luck: f64,
    luck_variance: f64,
    metrics: BTreeMap<String, f64>,
    truces: Truces,
    /// By the other's entry: the games with it, and this bot's wins in them.
    meetings: Vec<(u32, Wins)>,
}

fn sum(wins: impl IntoIterator<Item = Wins>) -> Wins {
    Wins(wins.into_iter().map(|wins| wins.0).sum())
}

impl BotTotals {
    /// A decision that timed out took its time, though it was never made.
    fn timed_decisions(&self) -> u64 {
        let timeouts = self.faults.get("timeout").map_or(0, |(count, _)| *count);
        self.decisions + u64::from(timeouts)
    }

    fn add_seat(&mut self, game: u32, seat: usize, result: SeatResult, won: Wins) {
        self.seat_games[seat] += 1;
        self.seat_wins[seat].0 += won.0;
        self.decisions += u64::from(result.decisions);
        self.seconds += result.time.as_secs_f64();
        self.lag_seconds += result.lag.as_secs_f64() * f64::from(result.decisions);
        self.luck += result.luck;
        self.truces.add(result.truces);
        self.luck_variance += result.luck_variance;
        if let Some(fault) = result.fault {
            let kind = fault.kind.into();
            let decision = result.fault_decision;
            let first =
                FaultListing { kind, game, seat, decision, detail: fault.detail, log: None };
            self.faults.entry(kind).or_insert((0, first)).0 += 1;
        }
        for (name, value) in result.metrics {
            if self.metrics.len() < MAX_METRICS || self.metrics.contains_key(&name) {
                let total = self.metrics.entry(name).or_default();
                *total = (*total + value).clamp(f64::MIN, f64::MAX);
            }
        }
    }
}

impl StandingsBuilder {
    pub(super) fn new(entries: usize, excluded: Vec<usize>, is_ladder: bool) -> Self {
        let bot = BotTotals { meetings: vec![Default::default(); entries], ..BotTotals::default() };
        Self {
            results: GameCounts::new(entries),
            bots: vec![bot; entries],
            excluded,
            games: 0,
            excluded_games: 0,
            endings: BTreeMap::new(),
            seats: 0,
            is_ladder,
        }
    }

    pub(super) fn add(&mut self, GameRow { number, lineup, result, .. }: GameRow) {
        let lineup: Vec<usize> = lineup.into_iter().map(EntryId::index).collect();
        // A bot that entered after the entries were read waits for the next standings.
        if lineup.iter().any(|entry| *entry >= self.bots.len()) {
            return;
        }
        if lineup.iter().any(|entry| self.excluded.contains(entry)) {
            self.excluded_games += 1;
            return;
        }
        let places = result.rated_places().unwrap_or_default();
        if !places.is_empty() {
            self.results.add(&lineup, &places);
        }
        self.games += 1;
        self.seats = self.seats.max(lineup.len());
        *self.endings.entry(result.ending.into()).or_default() += 1;

        let winners = places.iter().filter(|&&place| place == 1).count() as u64;
        let won = |seat: usize| {
            Wins(if places.get(seat) == Some(&1) { Wins::WHOLE / winners } else { 0 })
        };
        let is_first_seat = |seat: usize| !lineup[..seat].contains(&lineup[seat]);
        for (seat, outcome) in result.seats.into_iter().enumerate() {
            let bot = &mut self.bots[lineup[seat]];
            bot.add_seat(number, seat, outcome, won(seat));
            bot.games += u32::from(is_first_seat(seat));
            bot.last_game = number;
            bot.is_rated |= !places.is_empty();
            if result.ending == Ending::Adjudicated {
                bot.adjudicated_wins.0 += won(seat).0;
            }
            for other in (0..lineup.len())
                .filter(|&other| is_first_seat(other) && lineup[other] != lineup[seat])
            {
                let (games, wins) = &mut bot.meetings[lineup[other]];
                *games += u32::from(is_first_seat(seat));
                wins.0 += won(seat).0;
            }
        }
    }

    /// `places` has each entry's place in a knockout that is over, and is otherwise empty.
    pub(super) fn finish(
        &self,
        lister: &Lister,
        anchor: Option<(usize, f64)>,
        places: &BTreeMap<usize, usize>,
        hidden: &[usize],
    ) -> Standings {
        let ratings = fit(&self.results, anchor);
        let mut order: Vec<usize> =
            (0..self.bots.len()).filter(|entry| !self.excluded.contains(entry)).collect();
        let has_played = |entry: usize| self.bots[entry].is_rated;
        // On a ladder a bot could win one game and leave, so it ranks by what is sure of it.
        let ranking_elo = |entry: usize| {
            if self.is_ladder { ratings.bots[entry].low } else { ratings.bots[entry].elo }
        };
        order.sort_by(|&a, &b| {
            has_played(b).cmp(&has_played(a)).then(ranking_elo(b).total_cmp(&ranking_elo(a)))
        });
        order.sort_by_key(|entry| places.get(entry).unwrap_or(&usize::MAX));
        let earlier = self.earlier_versions(lister);
        order.sort_by_key(|entry| (earlier.contains(entry), hidden.contains(entry)));
        let groups: HashSet<usize> = order
            .iter()
            .filter(|&&entry| has_played(entry))
            .map(|&entry| ratings.bots[entry].group)
            .collect();
        Standings {
            games: self.games,
            standings: (0..order.len())
                .map(|at| Standing {
                    place: places.get(&order[at]).copied(),
                    current: !earlier.contains(&order[at]),
                    hidden: hidden.contains(&order[at]),
                    ..self.standing(at, &order, &ratings, lister)
                })
                .collect(),
            endings: self.endings.clone(),
            seat_wins: (0..self.seats)
                .map(|seat| sum(self.bots.iter().map(|bot| bot.seat_wins[seat])))
                .collect(),
            seat_elo: ratings
                .seat_effects
                .get(&self.seats)
                .into_iter()
                .flatten()
                .copied()
                .map(tenths)
                .collect(),
            groups: groups.len(),
            excluded_games: self.excluded_games,
            knockout: None,
            bracket: None,
            voided: Vec::new(),
            skipped: Vec::new(),
            disqualified: Vec::new(),
            ranked_by: match (self.is_ladder, places.is_empty()) {
                (true, _) => "low",
                (false, true) => "elo",
                (false, false) => "place",
            },
        }
    }

    /// On a ladder: each bot's entries, but for the one in its latest game.
    fn earlier_versions(&self, lister: &Lister) -> HashSet<usize> {
        let mut entries: Vec<usize> = (0..self.bots.len()).filter(|_| self.is_ladder).collect();
        entries.sort_by_key(|&entry| Reverse(self.bots[entry].last_game));
        let mut seen = HashSet::new();
        entries.into_iter().filter(|&entry| !seen.insert(lister.name(EntryId(entry)))).collect()
    }

    fn standing(&self, at: usize, order: &[usize], ratings: &Ratings, lister: &Lister) -> Standing {
        let entry = order[at];
        let bot = &self.bots[entry];
        let rating = &ratings.bots[entry];
        let entered = &lister.entries[entry];
        let next = order
            .get(at + 1)
            .filter(|&&next| self.bots[next].is_rated && ratings.bots[next].group == rating.group);
        let meeting = |&other: &usize| {
            let (games, wins) = bot.meetings[other];
            (games > 0).then(|| Meeting {
                bot: lister.name(EntryId(other)).into(),
                entry: EntryId(other),
                games,
                wins,
                losses: self.bots[other].meetings[entry].1,
            })
        };
        let mut met = order.to_vec();
        if self.is_ladder && met.len() > LADDER_MEETINGS {
            met.select_nth_unstable_by_key(LADDER_MEETINGS, |&other| {
                (Reverse(bot.meetings[other].0), other)
            });
            let most_met: HashSet<usize> = met[..LADDER_MEETINGS].iter().copied().collect();
            met = order.iter().copied().filter(|other| most_met.contains(other)).collect();
        }
        Standing {
            bot: entered.bot.name.clone(),
            elo: tenths(rating.elo),
            low: tenths(rating.low),
            high: tenths(rating.high),
            games: bot.games,
            wins: sum(bot.seat_wins),
            faults: bot.faults.values().map(|(count, _)| count).sum(),
            rank: at + 1,
            place: None,
            rank_low: rating.rank_low.min(at + 1),
            rank_high: rating.rank_high.clamp(at + 1, order.len()),
            upper_bound: rating.upper_bound,
            stronger_than_next: next
                .map(|&next| (ratings.chance_stronger(entry, next) * 1e4).round() / 1e4),
            group: rating.group,
            owner: Some(entered.bot.owner.clone()).filter(|owner| !owner.is_empty()),
            version: entered.bot.version.clone(),
            adjudicated_wins: bot.adjudicated_wins,
            seat_games: bot.seat_games[..self.seats].into(),
            seat_wins: bot.seat_wins[..self.seats].into(),
            faults_by_kind: bot.faults.iter().map(|(&kind, &(count, _))| (kind, count)).collect(),
            first_faults: bot
                .faults
                .values()
                .map(|(_, first)| FaultListing { log: lister.log(EntryId(entry)), ..first.clone() })
                .collect(),
            decisions: bot.decisions,
            seconds_a_decision: bot.seconds / bot.timed_decisions().max(1) as f64,
            lag_seconds: bot.lag_seconds / bot.decisions.max(1) as f64,
            luck: tenths(bot.luck),
            luck_deviations: if bot.luck_variance > 0.0 {
                (bot.luck / bot.luck_variance.sqrt() * 100.0).round() / 100.0
            } else {
                0.0
            },
            metrics: bot.metrics.clone(),
            model: None,
            truces: Some(bot.truces),
            head_to_head: met.iter().filter_map(meeting).collect(),
            withdrawn: entered.withdrawn.clone(),
            entry: EntryId(entry),
            current: true,
            hidden: false,
            display_name: None,
        }
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
