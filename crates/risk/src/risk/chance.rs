//! Where dice and shuffles come from.

use std::fmt;

use arbiter_referee::GameKey;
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

/// The chance of a real game: ChaCha20 streams 0 to 3 under the game's key. A clone gives the same
/// numbers from here on.
#[derive(Clone, Debug)]
pub struct KeyedChance([KeyedStream; 4]);

impl KeyedChance {
    /// The dice and shuffles of the game with this key.
    pub fn of(key: GameKey) -> Self {
        Self::new(key.bytes())
    }

    /// The same key gives the same numbers, in every version.
    pub fn new(key: [u8; 32]) -> Self {
        Self(std::array::from_fn(|stream| {
            let mut rng = ChaCha20Rng::from_seed(key);
            rng.set_stream(stream as u64);
            KeyedStream::Idle(rng.serialize_state())
        }))
    }
}

/// Most copies of a game draw from one stream or none, so a copy's streams start idle.
enum KeyedStream {
    Idle([u8; 49]),
    InUse(Box<ChaCha20Rng>),
}

impl KeyedStream {
    #[inline]
    fn next_word(&mut self) -> u32 {
        loop {
            match self {
                Self::InUse(rng) => return rng.next_u32(),
                Self::Idle(state) => *self = Self::resume(state),
            }
        }
    }

    #[cold]
    fn resume(state: &[u8; 49]) -> Self {
        Self::InUse(Box::new(ChaCha20Rng::deserialize_state(state)))
    }
}

impl Clone for KeyedStream {
    fn clone(&self) -> Self {
        Self::Idle(match self {
            Self::Idle(state) => *state,
            Self::InUse(rng) => rng.serialize_state(),
        })
    }
}

/// It does not show the key.
impl fmt::Debug for KeyedStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyedStream").finish_non_exhaustive()
    }
}

impl Chance for KeyedChance {
    // Written out, because `rand` may change how it samples a range, and replays may not.
    #[inline]
    fn below(&mut self, stream: Stream, bound: u32) -> u32 {
        let stream = &mut self.0[stream as usize];
        let whole_cycles = u32::MAX - u32::MAX % bound;
        loop {
            let word = stream.next_word();
            if word < whole_cycles {
                return word % bound;
            }
        }
    }
}
