//! The expected values come from the Python package `blake3`.

use std::collections::HashSet;

use super::*;

#[test]
fn keys_and_seeds_are_derived_as_ever() {
    let secret = GameKey::secret_from_seed(7);
    let key = GameKey::derive(&secret, 3, 1);
    assert_eq!(
        [secret, key.bytes(), key.hash(), key.map_seed()].map(const_hex::encode),
        [
            "9867890639e133f84cbf152e6093e562ae9d47af48ada19bec03a3458564d5f2",
            "6a05935d83ad42a7157dd92e4a31c674ef61fda0429d5e264c0f8cdf95467ba8",
            "06dd85d916dd8778f358a5091b4c8e650eab537bdaf78d9f752e42399841f438",
            "4cda3aa85bab8986b9e3630208cd946ca843d25741af128bd0aafee59829f908",
        ]
    );
    let seeds: Vec<u32> = Seat::first(6).map(|seat| key.seat_seed(seat)).collect();
    assert_eq!(seeds, [1274901393, 3297368105, 1844848397, 474477775, 52769109, 3346372658]);
}

#[test]
fn every_attempt_at_every_game_has_its_own_key() {
    let keys = (0..400).map(|nth| GameKey::derive(&key(1), nth / 20, nth % 20).bytes());
    assert_eq!(keys.collect::<HashSet<_>>().len(), 400);
}

#[test]
fn a_key_stays_out_of_logs() {
    assert_eq!(format!("{:?}", GameKey(key(1))), format!("{:?}", GameKey(key(2))));
}

#[test]
fn a_seat_gets_the_hash_and_its_own_seed_and_names_only_if_they_are_revealed() {
    let key = GameKey(key(1));
    let start = untimed("", 3).table().start(Seat(2));
    assert_eq!((start.key_hash, start.seed), (key.hash(), key.seat_seed(Seat(2))));
    assert!(start.names.is_empty());
    assert_eq!(untimed("reveal_names=true", 2).table().start(Seat(0)).names, ["bot 0", "bot 1"]);
}
