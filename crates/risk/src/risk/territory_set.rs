//! Sets of territories, as bits. Whether the next territory is in one is a branch that no
//! processor can predict, and bits need none.

use std::iter::Enumerate;

use smallvec::SmallVec;

use super::TerritoryId;

/// How many territories a word has.
pub(super) const WORD: usize = u64::BITS as usize;

/// Some of one map's territories.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct TerritorySet(SmallVec<[u64; 2]>);

impl TerritorySet {
    /// For a map with this many territories.
    pub(super) fn empty(territories: usize) -> Self {
        Self(SmallVec::from_elem(0, territories.div_ceil(WORD)))
    }

    pub(super) fn of_words(words: impl Iterator<Item = u64>) -> Self {
        Self(words.collect())
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub(super) fn contains(&self, territory: TerritoryId) -> bool {
        self.0[territory.index() / WORD] & bit(territory) != 0
    }

    #[inline]
    pub(super) fn set(&mut self, territory: TerritoryId, is_member: bool) {
        let word = &mut self.0[territory.index() / WORD];
        *word = (*word & !bit(territory)) | (bit(territory) * u64::from(is_member));
    }

    /// The part of `run` that is in the set.
    #[inline]
    pub(super) fn inside(&self, run: Run) -> Run {
        Run { bits: run.bits & self.0[run.word], ..run }
    }

    /// The part of `run` that is not.
    #[inline]
    pub(super) fn outside(&self, run: Run) -> Run {
        Run { bits: run.bits & !self.0[run.word], ..run }
    }

    /// In order.
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = TerritoryId> {
        members(self.0.iter().copied())
    }

    /// Removes `start` and every member that `next` leads to from it, step by step. Returns them,
    /// nearest first.
    pub(super) fn take_chain<Runs: Iterator<Item = Run>>(
        &mut self,
        start: TerritoryId,
        next: impl Fn(TerritoryId) -> Runs,
    ) -> Vec<TerritoryId> {
        let mut chain = Vec::with_capacity(WORD / 2);
        let mut cursor = 0;
        self.set(start, false);
        chain.push(start);
        while let Some(&territory) = chain.get(cursor) {
            cursor += 1;
            for run in next(territory) {
                let steps = self.inside(run);
                self.0[steps.word] ^= steps.bits;
                steps.ids().for_each(|id| chain.push(id));
            }
        }
        chain
    }
}

/// A derived one would copy a word at a time.
impl Clone for TerritorySet {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

#[inline]
fn bit(territory: TerritoryId) -> u64 {
    1 << (territory.index() % WORD)
}

/// Territories whose bits are in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    word: usize,
    bits: u64,
}

impl Run {
    pub(super) fn of(territory: TerritoryId) -> Self {
        Self { word: territory.index() / WORD, bits: bit(territory) }
    }

    /// The fewest runs that give these territories in this order.
    pub(super) fn covering(territories: &[TerritoryId]) -> SmallVec<[Self; 1]> {
        let runs = territories.chunk_by(|a, b| a < b && a.index() / WORD == b.index() / WORD);
        runs.map(|ids| Self { bits: ids.iter().copied().map(bit).sum(), ..Self::of(ids[0]) })
            .collect()
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.bits == 0
    }

    #[inline]
    pub(super) fn ids(mut self) -> impl Iterator<Item = TerritoryId> {
        std::iter::from_fn(move || self.take_first())
    }

    #[inline]
    fn take_first(&mut self) -> Option<TerritoryId> {
        if self.is_empty() {
            return None;
        }
        let id = (self.word * WORD) as u32 + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(TerritoryId(id))
    }
}

/// The territories whose bits are set, in order.
#[inline]
pub(super) fn members<Words: Iterator<Item = u64>>(words: Words) -> Members<Words> {
    Members { run: Run { word: 0, bits: 0 }, later: words.enumerate() }
}

#[derive(Clone)]
pub(super) struct Members<Words> {
    run: Run,
    later: Enumerate<Words>,
}

impl<Words: Iterator<Item = u64>> Iterator for Members<Words> {
    type Item = TerritoryId;

    #[inline]
    fn next(&mut self) -> Option<TerritoryId> {
        while self.run.is_empty() {
            let (word, bits) = self.later.next()?;
            self.run = Run { word, bits };
        }
        self.run.take_first()
    }
}
