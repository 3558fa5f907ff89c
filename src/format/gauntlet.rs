//! The first bot is in every game.

use super::fixed::Fixed;
use super::{Policy, WhenMissing, lineups};
use crate::spec::Settings;

pub(super) fn new(settings: &Settings) -> Fixed<'_> {
    let policy =
        Policy { principals: 1, when_missing: WhenMissing::Withdraw, ..Policy::usual(settings) };
    Fixed::new(settings, policy, |owners, seats, _| lineups::gauntlet(owners, seats))
}
