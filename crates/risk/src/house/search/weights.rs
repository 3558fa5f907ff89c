//! What the search bot has learned, for each kind of game. The example `train` writes the files.

use std::sync::{Arc, LazyLock};

use super::features::FEATURES;
use super::network::{ValueNetwork, parse_row, row_to_text};
use super::picking::PickWeights;
use crate::risk::Mode;

/// All that the search bot has learned.
#[derive(Clone)]
pub struct Weights {
    /// Rates positions.
    pub network: ValueNetwork<FEATURES>,
    /// Chooses territories in the set-up.
    pub picks: PickWeights,
}

impl Weights {
    pub(super) fn of(mode: Mode) -> Arc<Self> {
        fn built_in(text: &str) -> Arc<Weights> {
            Arc::new(Weights::parse(text).expect("there is a weight for each feature"))
        }
        static DOMINATION: LazyLock<Arc<Weights>> =
            LazyLock::new(|| built_in(include_str!("domination.txt")));
        static MISSION: LazyLock<Arc<Weights>> =
            LazyLock::new(|| built_in(include_str!("mission.txt")));
        Arc::clone(if mode == Mode::Domination { &DOMINATION } else { &MISSION })
    }

    /// Reads a line with the weights for picking, then one for each of the network's rows.
    pub fn parse(text: &str) -> Option<Self> {
        let (picks, network) = text.split_once('\n')?;
        Some(Self { network: ValueNetwork::parse(network)?, picks: PickWeights(parse_row(picks)?) })
    }

    /// The text that [`Self::parse`] reads.
    pub fn to_text(&self) -> String {
        row_to_text(&self.picks.0) + &self.network.to_text()
    }
}

#[test]
fn the_weights_are_written_as_they_are_read() {
    assert!(Weights::of(Mode::Mission).to_text() == include_str!("mission.txt"));
}
