//! Graded opponents. Each plays some turns as one house bot would, and the rest as the next
//! stronger one.

use super::HouseBot;
use super::random::seeded_chance;
use crate::bot::{Bot, GameStart, Prompt, Reply};
use crate::risk::{Chance, KeyedChance, Stream};

/// Weakest first.
const BLENDED: [HouseBot; 5] = [
    HouseBot::Random,
    HouseBot::Raider,
    HouseBot::Strategist,
    HouseBot::Search(1),
    HouseBot::Search(super::search::USUAL_EFFORT),
];

/// By level: its skill, as [`Blend::new`] takes it, and its Elo above level 0. Games that were
/// seeded depend on the skills, which must never change.
pub const LEVELS: [(u32, u32); 13] = [
    (0, 0),
    (280, 200),
    (480, 400),
    (1000, 600),
    (1020, 800),
    (1060, 1000),
    (1130, 1200),
    (1240, 1400),
    (1400, 1600),
    (1620, 1800),
    (2000, 2000),
    (3000, 2200),
    (4000, 2400),
];
/// The strongest level that decides in microseconds.
pub const STRATEGIST_LEVEL: u32 = 10;

pub struct Blend {
    /// The weaker bot, then the stronger.
    bots: [Box<dyn Bot + Send>; 2],
    /// The thousandths of the turns that the stronger plays.
    share: u32,
    chance: KeyedChance,
    round: u32,
    playing: usize,
}

impl Blend {
    /// A `skill` of 0 is `random`, 1,000 `raider`, 2,000 `strategist`, 3,000 `search:1` and
    /// 4,000 `search`.
    pub fn new(start: &GameStart, skill: u32) -> Self {
        let blended = [skill / 1000, skill.div_ceil(1000)];
        Self {
            bots: blended.map(|index| BLENDED[index as usize].new_bot(start)),
            share: skill % 1000,
            chance: seeded_chance(start),
            round: 0,
            playing: 0,
        }
    }
}

impl Bot for Blend {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        let round = prompt.view.round;
        // In the set-up, each decision is a turn.
        if round == 0 || round != self.round {
            self.round = round;
            self.playing = usize::from(self.chance.below(Stream::Setup, 1000) < self.share);
        }
        self.bots[self.playing].decide(prompt)
    }
}
