//! Suites: fixed games and opponents, with a scale on which any bot can be rated.
//!
//! Ratings are cited by a suite's name, so nothing in one may ever change. Add another instead.

use crate::house::HouseBot::{self, Blend, Level, Raider, Random, Search, Strategist};
use crate::risk::Rules;

/// Games of Global Domination, and the opponents in them.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suite {
    /// As `--suite` takes it.
    pub name: &'static str,
    /// In every game.
    pub seats: usize,
    /// As `--map` takes it.
    pub map: &'static str,
    /// Those that are not the default, as `--rule` takes them.
    pub options: &'static [(&'static str, &'static str)],
    /// Of what a language model is sent.
    pub prompt_version: u32,
    /// Whether a bot plays the whole breadth of a round-robin's tables, or mostly the even ones. The
    /// even ones take fewer games, but rate a bot rightly only if it fares alike at all.
    pub is_played_broadly: bool,
    /// Each with its Elo, weakest first.
    pub opponents: &'static [(HouseBot, u32)],
}

/// A name that no suite has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "there is no suite {0:?}; there are classic-1, for programs, and short-1, for language models"
)]
pub struct UnknownSuite(String);

/// Every suite.
#[rustfmt::skip]
pub static SUITES: [Suite; 2] = [
    Suite {
        name: "classic-1",
        seats: 4,
        map: "classic",
        options: &[],
        prompt_version: 2,
        is_played_broadly: true,
        opponents: &[
            (Random, 0), (Blend(30), 150), (Level(1), 340), (Level(2), 585), (Raider, 820),
            (Level(4), 860), (Level(5), 985), (Level(6), 1115), (Level(7), 1275), (Level(8), 1440),
            (Level(9), 1645), (Strategist, 1885), (Search(10), 2090),
        ],
    },
    Suite {
        name: "short-1",
        seats: 4,
        map: "random:20",
        options: &[("setup", "auto"), ("win_share", "60"), ("round_limit", "30")],
        prompt_version: 2,
        is_played_broadly: false,
        opponents: &[
            (Random, 0), (Blend(45), 130), (Blend(160), 270), (Blend(350), 390), (Blend(640), 520),
            (Raider, 660), (Blend(1380), 775), (Blend(1720), 900), (Strategist, 1020),
            (Search(10), 1165),
        ],
    },
];

impl Suite {
    /// The one with this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownSuite> {
        SUITES.iter().find(|suite| suite.name == name).ok_or_else(|| UnknownSuite(name.into()))
    }

    /// With its options.
    pub fn rules(&self) -> Rules {
        let mut rules = Rules::default();
        for (key, value) in self.options {
            rules.set(key, value).expect("a suite's options exist");
        }
        rules
    }
}

#[cfg(feature = "replay")]
#[test]
fn a_suite_keeps_its_scale_its_games_and_its_words() {
    use crate::risk::{Game, Map};
    use crate::sim::{Simulation, generate_map};
    use crate::text::{Next, Planner, instructions};

    let digests = SUITES.each_ref().map(|suite| {
        let mut all = String::new();
        for (seed, &(kind, elo)) in (0..).zip(suite.opponents) {
            let size = suite.map.strip_prefix("random:").map(|size| size.parse().unwrap());
            let map = size.map_or_else(Map::classic, |size| generate_map(size, seed).unwrap());
            let game = Game::new(map, suite.rules(), suite.seats).unwrap();
            all += &instructions(&game, suite.prompt_version, "");
            let mut sim = Simulation::new(game, seed);
            sim.play_until(|start| kind.new_bot(start), |sim| sim.state().round() == 3);
            let prompt = sim.prompt().unwrap();
            let mut planner =
                Planner::for_model(&sim.start(prompt.view.seat), suite.prompt_version);
            let Next::Question(question) = planner.next(prompt) else { panic!() };
            all += &format!("{kind} {elo} {}", question.text);
        }
        format!("{} {}", suite.name, &blake3::hash(all.as_bytes()).to_hex()[..16])
    });
    assert_eq!(digests, ["classic-1 77b189db7738e05f", "short-1 432308eeb8e9727f"]);
}
