//! House bots by name and by seed.

use super::harness::{classic, play};
use crate::house::HouseBot;
use crate::risk::Mode;

#[test]
fn names_read_back() {
    for name in [
        "random",
        "turtle",
        "raider",
        "strategist",
        "search",
        "search:1",
        "search:1000",
        "level:0",
        "level:10",
    ] {
        let bot: HouseBot = name.parse().unwrap();
        assert_eq!(bot.to_string(), name);
        assert_eq!(bot.is_slow(), name.starts_with("search"));
    }
}

#[test]
fn a_wrong_name_or_effort_is_explained() {
    for name in ["search:0", "search:1001", "search:", "search:-1", "search:99999999999"] {
        assert!(name.parse::<HouseBot>().unwrap_err().to_string().contains("from 1 to 1000"));
    }
    assert!("level:13".parse::<HouseBot>().unwrap_err().to_string().contains("from 0 to 12"));
    assert!("serch".parse::<HouseBot>().unwrap_err().to_string().contains("strategist, search"));
}

#[test]
fn the_same_seed_gives_the_same_game() {
    let game = classic(Mode::Mission, 5, &[("fog", "true"), ("round_limit", "10")]);
    let bots = [&HouseBot::QUICK[..], &["search".parse().unwrap()]].concat();
    assert_eq!(play(&game, &bots, 1), play(&game, &bots, 1));
    assert_ne!(play(&game, &bots, 1), play(&game, &bots, 2));
}
