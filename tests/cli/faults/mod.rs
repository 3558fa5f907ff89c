//! Bots that misbehave harm only themselves.

use crate::support::{Act, Rogue, Scratch};

#[test]
fn silence_an_exit_and_illegal_orders_are_three_different_faults() {
    let bots = [
        Rogue::new().at(2, [Act::Hang]).bot("silent"),
        Rogue::new().at(2, [Act::Exit(7)]).bot("quitter"),
        Rogue::new().from(2, [Act::Illegal]).bot("cheat"),
        Rogue::new().bot("sound"),
    ];
    let game =
        Scratch::new().run("play --time 2+1 --json", &bots.each_ref().map(String::as_str)).json();
    let faults = [0, 1, 2, 3].map(|seat| game["seats"][seat]["fault"].as_str());
    assert_eq!(faults, [Some("timeout"), Some("crash"), Some("illegal"), None], "{game}");
}
