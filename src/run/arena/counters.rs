//! What this process's games add up to, for metrics.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::referee::FaultKind;

const KINDS: [FaultKind; 4] =
    [FaultKind::Crash, FaultKind::Timeout, FaultKind::Illegal, FaultKind::Resigned];

static UNDER_WAY: AtomicU64 = AtomicU64::new(0);
static FAULTS: [AtomicU64; KINDS.len()] = [const { AtomicU64::new(0) }; KINDS.len()];

/// A game is under way until this is dropped.
pub(super) struct UnderWay(());

impl UnderWay {
    pub(super) fn begin() -> Self {
        UNDER_WAY.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        UNDER_WAY.fetch_sub(1, Relaxed);
    }
}

pub(super) fn count_fault(kind: FaultKind) {
    if let Some(at) = KINDS.iter().position(|&known| known == kind) {
        FAULTS[at].fetch_add(1, Relaxed);
    }
}

pub(crate) fn under_way() -> u64 {
    UNDER_WAY.load(Relaxed)
}

/// Those in recorded games.
pub(crate) fn faults() -> impl Iterator<Item = (FaultKind, u64)> {
    KINDS.into_iter().zip(&FAULTS).map(|(kind, count)| (kind, count.load(Relaxed)))
}
