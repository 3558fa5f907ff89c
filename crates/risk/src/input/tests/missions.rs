use std::sync::Arc;

use super::*;
use crate::input::MissionFile;
use crate::risk::{ContinentId, Game, Goal, Map, Mission, Mode, Pile, Rules, Seat};

/// Reads a secret pile whose first card, from line 2, is `card`, and which has six more.
fn pile_with(card: &str, seats: usize) -> Result<Vec<Mission>, String> {
    let others = "[[secret]]\neliminate_any = 1\n".repeat(6);
    missions(&format!("\n[[secret]]\n{card}\n{others}"), Mode::SecretMission, seats)
}

fn missions(text: &str, mode: Mode, seats: usize) -> Result<Vec<Mission>, String> {
    let folder = Folder::new();
    MissionFile::read(&folder.save("m.toml", text))
        .and_then(|file| file.missions(&Map::classic(), &Rules::new(mode), seats))
        .map_err(|error| folder.shown(error))
}

#[test]
fn the_example_makes_a_game_at_every_table() {
    let file = MissionFile::read(&in_crate("data/missions.example.toml")).unwrap();
    for mode in [Mode::Mission, Mode::SecretMission] {
        for (seats, neutral) in Game::SEATS.map(|seats| (seats, true)).chain([(2, false)]) {
            let rules = Rules { neutral, ..Rules::new(mode) };
            let missions = file.missions(&Map::classic(), &rules, seats).unwrap();
            assert!(missions.iter().all(|m| (m.pile == Pile::Secret) == (mode != Mode::Mission)));
            Game::with_missions(Arc::clone(&Map::classic()), rules, seats, missions).unwrap();
        }
    }
}

#[test]
fn every_goal_can_be_written() {
    let continents = |named: &[u32], others| Goal::HoldContinents {
        named: named.iter().copied().map(ContinentId).collect(),
        others,
    };
    for (card, goal) in [
        ("hold_continents = [' ASIA', 'south_america']", continents(&[4, 1], 0)),
        ("hold_continents = ['Europe']\nany_continents = 1", continents(&[2], 1)),
        ("any_continents = 2", continents(&[], 2)),
        ("hold_territories = 24", Goal::HoldTerritories { count: 24, armies: 1 }),
        ("hold_territories = 18\narmies = 2", Goal::HoldTerritories { count: 18, armies: 2 }),
        ("gain_territories = 3", Goal::GainTerritories(3)),
        ("conquer_territories = [9, 8, 7, 6, 5]", Goal::ConquerTerritories(7)),
        ("conquer_on_continents = 3", Goal::ConquerOnContinents(3)),
        ("eliminate_any = 2", Goal::EliminateAny(2)),
        (
            "eliminate_seat = 3\notherwise = 24",
            Goal::EliminateSeat { seat: Seat(3), otherwise: 24 },
        ),
    ] {
        let text = goal.sentence(&Map::classic());
        assert_eq!(pile_with(card, 4).unwrap()[0], Mission { pile: Pile::Secret, text, goal });
    }
    let worded = pile_with("any_continents = 1\ntext = '''Find a\n  home.'''", 4).unwrap();
    assert_eq!(worded[0].text, "Find a home.");
}

#[test]
fn a_card_for_an_absent_seat_is_left_out() {
    let cards = |seats| pile_with("eliminate_seat = 3\notherwise = 24", seats).unwrap().len();
    assert_eq!((cards(3), cards(4)), (6, 7));
}

#[test]
fn a_bad_card_is_refused_with_its_line() {
    let long = format!("any_continents = 1\ntext = '{}'", "a".repeat(1001));
    for (card, line, cause) in [
        (
            "hold_continents = [\n'Austrlia']",
            4,
            r#"continent "Austrlia" (the nearest is "Australia")"#,
        ),
        ("hold_continents = ['Asia', 'asia']", 3, "names \"asia\" twice"),
        ("hold_continents = []", 2, "it counts 0 continents"),
        ("hold_teritories = 20", 3, "the nearest is `hold_territories`"),
        ("hold_territories = 43", 2, "it counts 43 territories, where 1 to 42 are possible"),
        ("hold_territories = -1", 3, "expected a count"),
        ("hold_territories = [20, 20]", 3, "five counts for 2 to 6 seats"),
        ("gain_territories = 32", 2, "only 31 to gain"),
        ("eliminate_any = 4", 2, "where 1 to 3 are possible"),
        ("eliminate_seat = 6\notherwise = 24", 2, "a seat from 0 to 5"),
        ("eliminate_seat = 1", 2, "go together"),
        ("eliminate_seat = 1\notherwise = 11", 2, "straight after the set-up"),
        ("eliminate_any = 1\narmies = 2", 2, "goes only with"),
        ("eliminate_any = 1\nany_continents = 2", 2, "has one goal"),
        ("text = 'Win.'", 2, "needs a goal"),
        (&long, 2, "the limit is 1000 bytes"),
    ] {
        let message = pile_with(card, 4).expect_err(card);
        assert!(
            message.starts_with(&format!("m.toml:{line}: ")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn no_territory_goal_can_hold_straight_after_the_set_up() {
    // Four seats start with 30 armies on 10 or 11 territories, and two with 40 on 14.
    for (seats, armies, least) in
        [(4, 1, 12), (4, 2, 12), (4, 3, 11), (4, 5, 6), (4, 21, 2), (2, 1, 15)]
    {
        let with =
            |count| pile_with(&format!("hold_territories = {count}\narmies = {armies}"), seats);
        assert!(with(least).is_ok(), "{seats} seats, {armies} armies");
        let advice = format!("after the set-up; ask for {least} territories or more");
        assert!(with(least - 1).unwrap_err().ends_with(&advice), "{seats} seats, {armies} armies");
    }
}

#[test]
fn piles_must_fit_the_rules_and_the_seats() {
    let captains = "[[captain]]\nany_continents = 1\n".repeat(2);
    let error_for = |mode, seats| missions(&captains, mode, seats).unwrap_err();
    assert_eq!(
        error_for(Mode::Mission, 3),
        "m.toml:3: too few cards: 3 seats need 3 in [[captain]], and it has 2"
    );
    assert_eq!(
        error_for(Mode::Mission, 2),
        "m.toml: too few cards: 2 seats need 2 in [[major]], and it has 0"
    );
    assert!(error_for(Mode::Domination, 2).contains("domination has no missions"));
    assert!(error_for(Mode::Mission, 7).contains("a game has 2 to 6 seats"));
    let flood = missions(&captains.repeat(201), Mode::Mission, 2).unwrap_err();
    assert_eq!(flood, "m.toml:801: too many cards: the limit is 400");
}
