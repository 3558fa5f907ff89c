//! Where dice and shuffles come from.

use rand::rngs::ChaCha20Rng;
use rand::{Rng, SeedableRng};

/// What a random number is for. Each use has its own stream, so that more dice never change
/// the order of the deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stream {
    /// Battles.
    Dice,
    /// Shuffling territory cards.
    Deck,
    /// Shuffling mission piles.
    Missions,
    /// Dealing territories and spreading armies.
    Setup,
}

/// The source of a game's randomness.
pub trait Chance {
    /// A number below `bound`, each equally likely. `bound` is at least 1.
    fn below(&mut self, stream: Stream, bound: u32) -> u32;
}

/// Fisher-Yates from the last item down. Replays depend on exactly this.
pub(super) fn shuffle<T>(chance: &mut impl Chance, stream: Stream, items: &mut [T]) {
    for last in (1..items.len()).rev() {
        items.swap(last, chance.below(stream, last as u32 + 1) as usize);
    }
}

/// The chance of a real game: ChaCha20 streams 0 to 3 under the game's key.
#[derive(Debug)]
pub struct KeyedChance([ChaCha20Rng; 4]);

impl KeyedChance {
    /// The same key gives the same numbers, in every version.
    pub fn new(key: [u8; 32]) -> Self {
        Self(std::array::from_fn(|stream| {
            let mut rng = ChaCha20Rng::from_seed(key);
            rng.set_stream(stream as u64);
            rng
        }))
    }
}

/// The clone gives the same numbers from here on.
impl Clone for KeyedChance {
    fn clone(&self) -> Self {
        Self(self.0.each_ref().map(|rng| ChaCha20Rng::deserialize_state(&rng.serialize_state())))
    }
}

impl Chance for KeyedChance {
    // Written out, because `rand` may change how it samples a range, and replays may not.
    #[inline]
    fn below(&mut self, stream: Stream, bound: u32) -> u32 {
        let rng = &mut self.0[stream as usize];
        let whole_cycles = u32::MAX - u32::MAX % bound;
        loop {
            let word = rng.next_u32();
            if word < whole_cycles {
                return word % bound;
            }
        }
    }
}
