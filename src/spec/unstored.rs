//! A part of the settings that belongs to one run alone.

use std::fmt;

/// It is never stored, logged or compared, so it may hold a secret, and may change on a resume.
#[derive(Clone, Default)]
pub(crate) struct Unstored<T>(pub T);

impl<T> PartialEq for Unstored<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> fmt::Debug for Unstored<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
