//! Games, reduced to the counts that the fit needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::Wins;
use super::draws::Draws;

pub(super) const MAX_SEATS: usize = 6;

/// The bot in each seat, stored inline because there may be millions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PackedLineup {
    seats: u32,
    bots: [u32; MAX_SEATS],
}

impl PackedLineup {
    pub fn seats(&self) -> usize {
        self.seats as usize
    }

    pub fn bots(&self) -> impl Iterator<Item = usize> {
        self.bots[..self.seats()].iter().map(|&bot| bot as usize)
    }
}

/// One bot's totals, in the units of [`Wins`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BotWins {
    pub won: u64,
    /// What it would have won if every seat were equally likely to.
    pub expected: u64,
}

impl BotWins {
    pub fn has_played(self) -> bool {
        self.expected > 0
    }

    pub fn is_winless(self) -> bool {
        self.has_played() && self.won == 0
    }
}

/// The games to rate.
///
/// The likelihood depends only on how often each line-up played, and on the wins of each bot and
/// each seat. All are integers, so the order of the games leaves no trace.
#[derive(Clone, Debug, Default)]
pub struct GameCounts {
    games: HashMap<PackedLineup, u64>,
    pub(super) bot_wins: Vec<BotWins>,
    /// For each seat count, what each seat won, in the units of [`Wins`].
    pub(super) seat_wins: BTreeMap<usize, [u64; MAX_SEATS]>,
    /// By line-up, if the intervals are to allow for draws.
    pub(super) draws: Option<BTreeMap<PackedLineup, Draws>>,
    /// By line-up, what each seat won, if the intervals are to allow for misfit.
    pub(super) lineup_wins: Option<HashMap<PackedLineup, [Wins; MAX_SEATS]>>,
    /// The Elo of the bots whose ratings are given, and not fitted.
    pub(super) known: BTreeMap<usize, f64>,
}

impl GameCounts {
    /// No games yet among `bots` bots. A game with a higher index adds more bots.
    pub fn new(bots: usize) -> Self {
        Self { bot_wins: vec![BotWins::default(); bots], ..Self::default() }
    }

    /// The same, for a game in which a shared win is a usual result.
    pub fn with_draws(bots: usize) -> Self {
        Self { draws: Some(BTreeMap::new()), ..Self::new(bots) }
    }

    /// Takes the ratings of these bots as given. They are the scale of all that games connect to them.
    pub fn with_known(mut self, ratings: impl IntoIterator<Item = (usize, f64)>) -> Self {
        self.known = ratings.into_iter().collect();
        self
    }

    /// Has a bot's interval allow for results that no one rating explains. Call it before any game.
    pub fn allowing_for_misfit(self) -> Self {
        Self { lineup_wins: Some(HashMap::new()), ..self }
    }

    /// The Elo that a strength of 0 stands for, where some ratings are given.
    pub(super) fn known_centre(&self) -> f64 {
        self.known.values().sum::<f64>() / self.known.len().max(1) as f64
    }

    /// Adds a game: the bot and the place of each seat. The seats in first place share the win.
    ///
    /// # Panics
    /// Unless there are 2 to 6 seats, each with a place.
    pub fn add(&mut self, lineup: &[usize], places: &[u32]) {
        let seats = lineup.len();
        assert!((2..=MAX_SEATS).contains(&seats), "a game has 2 to {MAX_SEATS} seats");
        assert_eq!(seats, places.len(), "each seat has a place");

        let first = places.iter().min();
        let winners = places.iter().filter(|&place| Some(place) == first).count();
        let seat_wins = self.seat_wins.entry(seats).or_default();
        let mut packed = PackedLineup { seats: seats as u32, bots: [0; MAX_SEATS] };
        for (seat, (&bot, place)) in lineup.iter().zip(places).enumerate() {
            packed.bots[seat] = u32::try_from(bot).expect("bots are numbered from 0");
            if bot >= self.bot_wins.len() {
                self.bot_wins.resize(bot + 1, BotWins::default());
            }
            let share = if Some(place) == first { Wins::shared_by(winners).0 } else { 0 };
            self.bot_wins[bot].expected += Wins::shared_by(seats).0;
            self.bot_wins[bot].won += share;
            seat_wins[seat] += share;
        }
        *self.games.entry(packed).or_default() += 1;
        if let Some(lineup_wins) = &mut self.lineup_wins {
            let seats = lineup_wins.entry(packed).or_default().iter_mut().zip(places);
            for (won, _) in seats.filter(|&(_, place)| Some(place) == first) {
                *won += Wins::shared_by(winners);
            }
        }
        if let Some(draws) = self.draws.as_mut().filter(|_| winners > 1) {
            let sharing = (0..seats).filter(|&seat| Some(&places[seat]) == first);
            draws.entry(packed).or_default().add(&Vec::from_iter(sharing));
        }
    }

    /// Each distinct line-up with its number of games, sorted so that sums round the same way.
    pub(super) fn lineups(&self) -> Vec<(PackedLineup, f64)> {
        let mut lineups: Vec<_> =
            self.games.iter().map(|(&lineup, &games)| (lineup, games as f64)).collect();
        lineups.sort_unstable_by_key(|&(lineup, _)| lineup);
        lineups
    }

    /// The sets of bots that chains of games connect: largest first, bots without games last.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        // Union-find, in which the root of a set is its lowest bot.
        fn root(parents: &mut [usize], mut bot: usize) -> usize {
            while parents[bot] != bot {
                parents[bot] = parents[parents[bot]];
                bot = parents[bot];
            }
            bot
        }

        let mut parents: Vec<usize> = (0..self.bot_wins.len()).collect();
        let met = self.games.keys().flat_map(|lineup| lineup.bots().zip(lineup.bots().skip(1)));
        let known = self.known.keys().copied();
        for (a, b) in met.chain(known.clone().zip(known.skip(1))) {
            let a = root(&mut parents, a);
            let b = root(&mut parents, b);
            parents[a.max(b)] = a.min(b);
        }
        let mut groups = vec![Vec::new(); parents.len()];
        for bot in 0..parents.len() {
            groups[root(&mut parents, bot)].push(bot);
        }
        groups.retain(|group| !group.is_empty());
        groups.sort_by_key(|group| Reverse((group.len(), self.bot_wins[group[0]].has_played())));
        groups
    }
}
