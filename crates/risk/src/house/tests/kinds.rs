//! House bots by name and by seed.

use super::harness::{classic, play};
use crate::house::Kind;
use crate::risk::Mode;

#[test]
fn names_read_back() {
    for name in ["random", "turtle", "raider", "strategist", "search", "search:1", "search:1000"] {
        let kind: Kind = name.parse().unwrap();
        assert_eq!(kind.to_string(), name);
        assert_eq!(kind.is_slow(), name.starts_with("search"));
    }
}

#[test]
fn a_wrong_name_or_effort_is_explained() {
    for name in ["search:0", "search:1001", "search:", "search:-1", "search:99999999999"] {
        assert!(name.parse::<Kind>().unwrap_err().contains("from 1 to 1000"));
    }
    assert!("serch".parse::<Kind>().unwrap_err().contains("strategist, search"));
}

#[test]
fn the_same_seed_gives_the_same_game() {
    let game = classic(Mode::Mission, 5, &[("fog", "true"), ("round_limit", "10")]);
    let kinds = [&Kind::QUICK[..], &["search".parse().unwrap()]].concat();
    assert_eq!(play(&game, &kinds, 1), play(&game, &kinds, 1));
    assert_ne!(play(&game, &kinds, 1), play(&game, &kinds, 2));
}
