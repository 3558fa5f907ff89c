//! Every bot meets every other.

use super::fixed::Fixed;
use super::{Policy, WhenMissing, lineups};
use crate::spec::Settings;

pub(super) fn new(settings: &Settings) -> Fixed<'_> {
    let bots = settings.bots.len();
    let owners_differ = settings.owners().into_iter().eq(0..bots);
    let policy = Policy {
        games_per_map: if owners_differ { bots } else { settings.seats },
        when_missing: WhenMissing::Withdraw,
        ..Policy::usual(settings)
    };
    Fixed::new(settings, policy, lineups::round_robin)
}
