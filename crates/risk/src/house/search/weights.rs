//! What the search bot has learned, for each kind of game. The example `train_search` writes the
//! files.

use std::sync::{Arc, LazyLock};

use super::network::ValueNetwork;
use super::picking::PickWeights;
use crate::risk::Mode;

#[derive(Clone)]
pub struct Weights {
    pub network: ValueNetwork,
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
        fn row<const N: usize>(line: &str) -> Option<[f32; N]> {
            let numbers: Option<Vec<f32>> = line.split(' ').map(|word| word.parse().ok()).collect();
            numbers?.try_into().ok()
        }
        let mut lines = text.lines();
        let picks = PickWeights(row(lines.next()?)?);
        let rows: Vec<_> = lines.map(row).collect::<Option<_>>()?;
        Some(Self { network: ValueNetwork(rows.try_into().ok()?), picks })
    }

    /// The text that [`Self::parse`] reads.
    pub fn to_text(&self) -> String {
        let line = |row: &[f32]| {
            let weights: Vec<String> = row.iter().map(|weight| format!("{weight:.3}")).collect();
            weights.join(" ") + "\n"
        };
        line(&self.picks.0) + &self.network.0.map(|row| line(&row)).concat()
    }
}

#[test]
fn the_weights_are_written_as_they_are_read() {
    assert!(Weights::of(Mode::Mission).to_text() == include_str!("mission.txt"));
}
