//! What must never change, because replays depend on it. The numbers here were worked out with
//! OpenSSL's ChaCha20, by the recipe in docs/rules.md.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use super::policy::aggressive_order;
use super::scene::{hold, rules, written};
use crate::risk::*;

fn chance() -> KeyedChance {
    KeyedChance::new(std::array::from_fn(|byte| byte as u8))
}

/// The classic map with piles of the test's own, so that the usual ones are free to change.
fn game(options: &str, seats: usize) -> Arc<Game> {
    let map = Map::classic();
    let rules = rules(options);
    let ranked = |(rank, pile): (u32, Pile)| {
        let goals = [
            Goal::HoldContinents {
                named: vec![ContinentId([5, 3, 2, 4][rank as usize])],
                others: 0,
            },
            Goal::HoldContinents { named: vec![], others: 1 + rank / 2 },
            hold(14 + 2 * rank, 1),
            Goal::GainTerritories(3 + 2 * rank),
            Goal::ConquerTerritories(4 + 2 * rank),
            Goal::ConquerOnContinents(2 + rank / 2),
            Goal::EliminateAny(1),
        ];
        goals.map(|goal| (pile, goal))
    };
    let secret = |seat| (Pile::Secret, Goal::EliminateSeat { seat, otherwise: 24 });
    let cards: Vec<_> = match rules.mode {
        Mode::Domination => Vec::new(),
        Mode::Mission => (0..).zip(Pile::RANKS).flat_map(ranked).collect(),
        Mode::SecretMission => Seat::first(seats).map(secret).collect(),
    };
    let missions =
        cards.into_iter().map(|(pile, goal)| Mission { pile, text: String::new(), goal });
    Arc::new(Game::with_missions(map, rules, seats, missions.collect()).unwrap())
}

#[test]
fn the_dice_stream_is_chacha20_as_in_rfc_8439() {
    // Appendix A.1, test vector 1: the keystream under a key and nonce of zeros.
    let keystream = 0x76b8e0ad_a0f13d90_405d6ae5_5386bd28_u128.to_be_bytes();
    let mut chance = KeyedChance::new([0; 32]);
    let words = [(); 4].map(|()| chance.below(Stream::Dice, u32::MAX).to_le_bytes());
    assert_eq!(words.as_flattened(), keystream);
}

#[test]
fn each_use_has_its_own_stream() {
    let streams = [Stream::Dice, Stream::Deck, Stream::Missions, Stream::Setup];
    let mut chance = chance();
    let mut next_words = || streams.map(|stream| chance.below(stream, u32::MAX));
    assert_eq!(next_words(), [0x7d2b_fd39, 0x02f1_a42f, 0xd175_b254, 0xf841_7a69]);
    assert_eq!(next_words(), [0x6a19_c5d9, 0x898e_8050, 0x17d8_654c, 0x9ce3_ef98]);
}

#[test]
fn words_that_would_bias_a_number_are_passed_over() {
    let mut chance = chance();
    let numbers = [(); 6].map(|()| chance.below(Stream::Dice, 0x8000_0001));
    assert_eq!(numbers, [2100034873, 1780073945, 1996733837, 1229642936, 1876440458, 1283312818]);
}

#[test]
fn the_attacker_rolls_first() {
    let mut chance = chance();
    let rolls = [(3, 2), (2, 1), (1, 2), (3, 2)].map(|(a, d)| Roll::throw(&mut chance, a, d));
    assert_eq!(rolls.map(|roll| roll.to_string()), ["662:33", "51:3", "4:32", "632:31"]);
    assert_eq!(rolls.map(Roll::digits), [66233, 51030, 40032, 63231]);
}

#[test]
fn the_deck_and_the_mission_piles_are_shuffled_as_ever() {
    let state = State::new(game("mission", 3), &mut chance(), &mut Vec::new());
    let deck = [
        10, 33, 6, 34, 15, 21, 11, 18, 24, 4, 17, 32, 29, 7, 14, 42, 39, 20, 41, 37, 2, 36, 16, 13,
        40, 26, 5, 3, 25, 8, 1, 0, 43, 31, 35, 30, 28, 22, 38, 9, 19, 12, 27, 23,
    ];
    assert_eq!(state.deck, deck.map(CardId));
    for (seat, drawn) in state.seats.iter().zip([[5, 12, 19, 24], [6, 8, 15, 23], [4, 11, 20, 27]])
    {
        assert_eq!(seat.missions[..], drawn.map(MissionId));
    }
}

#[test]
fn territories_and_armies_are_dealt_as_ever() {
    let state = State::new(game("setup=auto", 2), &mut chance(), &mut Vec::new());
    let board = "1:4 0:1 n:3 0:4 n:3 1:3 n:3 n:3 n:3 n:3 1:3 n:3 1:2 0:5 1:4 1:2 n:3 0:1 1:2 0:2 1:3 \
        0:4 0:2 n:2 0:3 1:4 0:2 n:3 1:3 1:3 n:3 n:3 0:5 0:4 1:3 n:2 n:3 1:2 0:3 0:2 1:2 0:2";
    assert_eq!(written(&state.board), board);
}

/// The position after each round.
fn playthrough(game: Arc<Game>) -> String {
    let mut chance = chance();
    let mut log = Vec::new();
    let mut text = String::new();
    let mut state = State::new(game, &mut chance, &mut log);
    state.ask_for_defence(Seat(1));
    while state.outcome().is_none() {
        let round = state.round();
        while let Some(seat) = state.deciding().filter(|_| state.round() == round) {
            let view = state.view(seat);
            state
                .apply(&aggressive_order(&view, &Legal::of(&view)), &mut chance, &mut log)
                .unwrap();
        }
        let cards = |seat| state.hand(seat).iter().map(|card| card.0).collect::<Vec<_>>();
        let hands: Vec<_> = state.game.seats().map(cards).collect();
        let claims: Vec<_> = state.claimed.iter().map(|(seat, id)| (seat.0, id.0)).collect();
        let orders = state.decisions();
        let events = log.len();
        writeln!(text, "after round {round}: {orders} orders, {events} events").unwrap();
        writeln!(text, "  {}\n  hands {hands:?}, claims {claims:?}", written(&state.board))
            .unwrap();
    }
    let Outcome { ending, places } = state.outcome().unwrap();
    text + &format!("{ending}, places {places:?}\n")
}

/// These files record the arbiter's own play. `UPDATE_PLAYTHROUGHS=1` writes them anew, which is
/// right only together with a new rules revision in the replay format.
#[test]
fn a_whole_game_of_each_mode_goes_as_it_always_has() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/playthroughs");
    for (mode, options, seats) in [
        ("domination", "", 4),
        ("mission", "setup=deal", 5),
        ("secret-mission", "setup=auto fog=true", 3),
    ] {
        let file = folder.join(format!("{mode}.txt"));
        let played = playthrough(game(&format!("{mode} {options}"), seats));
        if env::var_os("UPDATE_PLAYTHROUGHS").is_some() {
            fs::write(&file, &played).unwrap();
        }
        let recorded = fs::read_to_string(&file).unwrap();
        for (line, (played, recorded)) in (1..).zip(played.lines().zip(recorded.lines())) {
            assert_eq!(played, recorded, "{}:{line}", file.display());
        }
        assert_eq!(played.lines().count(), recorded.lines().count());
    }
}
