//! Counting wins that may be shared.

use std::ops::AddAssign;

use serde::{Serialize, Serializer};

/// Wins in sixtieths, which 1 to 6 seats can share exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "f64"))]
pub(crate) struct Wins(pub u64);

impl Wins {
    pub(crate) const WHOLE: u64 = 60;

    /// What each of `winners` seats gets of one win.
    pub(crate) fn shared_by(winners: usize) -> Self {
        Self(Self::WHOLE / winners as u64)
    }

    pub(crate) fn count(self) -> f64 {
        self.0 as f64 / Self::WHOLE as f64
    }
}

impl AddAssign for Wins {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// A whole number, unless first places were shared.
impl Serialize for Wins {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(Self::WHOLE) {
            serializer.serialize_u64(self.0 / Self::WHOLE)
        } else {
            serializer.serialize_f64(self.count())
        }
    }
}

impl std::fmt::Display for Wins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        ((self.count() * 100.0).round() / 100.0).fmt(f)
    }
}
