//! Where a state puts the records of what happens.

use crate::risk::Record;

pub(super) trait Log {
    /// If not, a record need not be complete.
    const IS_KEPT: bool;

    fn push(&mut self, record: Record);
}

impl Log for Vec<Record> {
    const IS_KEPT: bool = true;

    #[inline]
    fn push(&mut self, record: Record) {
        Vec::push(self, record);
    }
}

/// Drops every record, so that the compiler leaves out the work of making them.
pub(super) struct NoLog;

impl Log for NoLog {
    const IS_KEPT: bool = false;

    #[inline(always)]
    fn push(&mut self, _: Record) {}
}
