//! The matchmaker, over many rounds of simulated games.

use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::matchmaker::{Matchmaker, Offer};
use super::strengths::Strength;
use crate::store::BotId;

/// The tables, each sorted, of rounds at these seconds. Bot 0 is a house bot, and the others
/// have these owners and this much room.
fn rounds(bots: &[(&str, usize)], seconds: &[u64]) -> Vec<Vec<Vec<usize>>> {
    let rooms = [("", None)].into_iter().chain(bots.iter().map(|&(who, room)| (who, Some(room))));
    let offers = rooms.enumerate().map(|(index, (owner, room))| Offer {
        bot: BotId { owner: owner.into(), name: index.to_string(), version: String::new() },
        strength: Strength::UNKNOWN,
        room,
        is_hosted: false,
    });
    let offers = Vec::from_iter(offers);
    let start = Instant::now();
    let mut matchmaker = Matchmaker::new(3, Duration::from_secs(60));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let round = |&second: &u64| {
        let mut tables =
            matchmaker.tables(&offers, 0, start + Duration::from_secs(second), &mut rng);
        tables.iter_mut().for_each(|table| table.sort_unstable());
        tables.sort();
        tables
    };
    seconds.iter().map(round).collect()
}

#[test]
fn a_bot_rests_for_a_round_before_each_game() {
    let game = || vec![vec![0, 1, 2]];
    assert_eq!(rounds(&[("a", 1), ("b", 1)], &[0, 1, 2, 3]), [vec![], game(), vec![], game()]);
}

#[test]
fn a_bot_waits_for_a_busy_entrant_but_not_for_ever() {
    let played = rounds(&[("a", 1), ("b", 0)], &[0, 1, 59, 60]);
    assert_eq!(played, [vec![], vec![], vec![], vec![vec![0, 0, 1]]]);
}

#[test]
fn one_owners_bots_neither_meet_nor_wait_for_each_other() {
    let played = rounds(&[("a", 2), ("a", 1), ("a", 0)], &[0, 1]);
    assert_eq!(played[1], [[0, 0, 1], [0, 0, 1], [0, 0, 2]]);
}

/// A ladder with a round each second. Bot 0 is a house bot.
struct Simulation {
    matchmaker: Matchmaker,
    offers: Vec<Offer>,
    /// By bot: the seconds that it thinks in a game.
    thinking: Vec<u64>,
    hosted_games: usize,
    /// Each table, with the second at which its game ends.
    games: Vec<(Vec<usize>, u64)>,
    start: Instant,
    second: u64,
}

impl Simulation {
    /// Each entrant is its Elo and its seconds of thinking.
    fn new(seats: usize, entrants: &[(f64, u64)]) -> Self {
        let bots = [(1500.0, 0)].iter().chain(entrants);
        let offer = |(index, &(elo, _)): (usize, &(f64, u64))| Offer {
            bot: BotId {
                owner: index.to_string(),
                name: index.to_string(),
                version: String::new(),
            },
            strength: Strength { elo, deviation: 40.0, games: 100 },
            room: (index > 0).then_some(1),
            is_hosted: false,
        };
        Self {
            matchmaker: Matchmaker::new(seats, Duration::from_secs(60)),
            offers: bots.clone().enumerate().map(offer).collect(),
            thinking: bots.map(|&(_, seconds)| seconds).collect(),
            hosted_games: usize::MAX,
            games: Vec::new(),
            start: Instant::now(),
            second: 0,
        }
    }

    fn run(mut self, seconds: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(self.second);
        for second in self.second..self.second + seconds {
            let now = self.start + Duration::from_secs(second);
            for (table, _) in self.games.iter().filter(|(_, end)| *end == second) {
                let entrants = table.iter().filter(|&&bot| bot > 0);
                entrants.clone().for_each(|&bot| self.offers[bot].room = Some(1));
                let times = entrants.map(|&bot| {
                    (&*self.offers[bot].bot.name, Duration::from_secs(self.thinking[bot]))
                });
                self.matchmaker.game_ended(&Vec::from_iter(times), now);
            }
            let under_way = self.games.iter().filter(|(_, end)| *end > second).count();
            for table in
                self.matchmaker.tables(&self.offers, self.hosted_games - under_way, now, &mut rng)
            {
                table
                    .iter()
                    .filter(|&&bot| bot > 0)
                    .for_each(|&bot| self.offers[bot].room = Some(0));
                let end = second + 1 + table.iter().map(|&bot| self.thinking[bot]).sum::<u64>();
                self.games.push((table, end));
            }
        }
        self.second += seconds;
        self
    }

    fn games_with(&self, bots: &[usize]) -> usize {
        self.games.iter().filter(|(table, _)| bots.iter().all(|bot| table.contains(bot))).count()
    }
}

#[test]
fn quick_bots_keep_half_their_rate_beside_a_slow_one() {
    let quick = [(1500.0, 0); 5];
    let alone = Simulation::new(4, &quick).run(1200);
    let mixed = Simulation::new(4, &[&quick[..], &[(1500.0, 25)]].concat()).run(1200);
    for bot in 1..=5 {
        assert!(2 * mixed.games_with(&[bot]) >= alone.games_with(&[bot]));
    }
    assert!(mixed.games_with(&[6]) >= 10);
}

#[test]
fn near_rivals_meet_about_equally_often_however_long_games_take() {
    for seconds in [0, 1, 15] {
        let entrants = [2000.0, 1500.0, 1000.0].map(|elo| [(elo, seconds); 4]).concat();
        let played = Simulation::new(2, &entrants).run(300 * (seconds + 1));
        for first in [1, 5, 9] {
            let pairs = (first..first + 4).flat_map(|a| (first..a).map(move |b| [a, b]));
            let meetings: Vec<usize> = pairs.map(|pair| played.games_with(&pair)).collect();
            let (least, most) = (meetings.iter().min().unwrap(), meetings.iter().max().unwrap());
            assert!(*least >= 10 && *most <= 2 * least, "{seconds} s: {meetings:?}");
        }
    }
}

#[test]
fn a_new_version_is_seated_first_and_hosted_games_keep_to_their_limit() {
    let mut ladder = Simulation::new(4, &[(1500.0, 0); 100]);
    ladder.offers[1..].iter_mut().for_each(|offer| offer.is_hosted = true);
    ladder.hosted_games = 2;
    let mut ladder = ladder.run(100);
    assert!((190..=200).contains(&ladder.games.len()));
    ladder.games.retain(|(_, end)| *end >= 100);
    ladder.offers[7].bot.version = "new".into();
    ladder.offers[7].strength = Strength::UNKNOWN;
    let ladder = ladder.run(60);
    assert!(ladder.games_with(&[7]) >= 28 && ladder.games_with(&[8]) < 15);
}

#[test]
fn seats_are_drawn_at_random() {
    let games = Simulation::new(4, &[(1500.0, 0)]).run(2000).games;
    assert_eq!(games.len(), 1000);
    for seat in 0..4 {
        assert!((200..300).contains(&games.iter().filter(|(table, _)| table[seat] == 1).count()));
    }
}
