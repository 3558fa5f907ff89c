//! What the search bot has learned, for each kind of game. The example `train_search` writes the
//! files.

use std::sync::{Arc, LazyLock};

use super::judge::Judge;
use super::opening::Opening;
use crate::risk::Mode;

#[derive(Clone)]
pub struct Lore {
    pub judge: Judge,
    pub opening: Opening,
}

impl Lore {
    pub(super) fn of(mode: Mode) -> Arc<Self> {
        fn built_in(text: &str) -> Arc<Lore> {
            Arc::new(Lore::parse(text).expect("there is a weight for each feature"))
        }
        static DOMINATION: LazyLock<Arc<Lore>> =
            LazyLock::new(|| built_in(include_str!("domination.txt")));
        static MISSION: LazyLock<Arc<Lore>> =
            LazyLock::new(|| built_in(include_str!("mission.txt")));
        Arc::clone(if mode == Mode::Domination { &DOMINATION } else { &MISSION })
    }

    /// A line for the opening's weights, then one for each of the judge's rows.
    pub fn parse(text: &str) -> Option<Self> {
        fn row<const N: usize>(line: &str) -> Option<[f32; N]> {
            let weights: Option<Vec<f32>> = line.split(' ').map(|word| word.parse().ok()).collect();
            weights?.try_into().ok()
        }
        let mut lines = text.lines();
        let opening = Opening(row(lines.next()?)?);
        let rows: Vec<_> = lines.map(row).collect::<Option<_>>()?;
        Some(Self { judge: Judge(rows.try_into().ok()?), opening })
    }

    /// The text that [`Self::parse`] reads.
    pub fn to_text(&self) -> String {
        let line = |row: &[f32]| {
            let weights: Vec<String> = row.iter().map(|weight| format!("{weight:.3}")).collect();
            weights.join(" ") + "\n"
        };
        line(&self.opening.0) + &self.judge.0.map(|row| line(&row)).concat()
    }
}

#[test]
fn the_weights_are_written_as_they_are_read() {
    assert!(Lore::of(Mode::Mission).to_text() == include_str!("mission.txt"));
}
