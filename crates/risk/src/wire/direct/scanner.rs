//! Taking protobuf fields in the order of their numbers, as the arbiter writes them.

use super::{DELIMITED, VARINT, key};

/// What is left of a message. Each method takes its field if that comes next, and gives `None`
/// if the bytes are anything but the usual.
pub(super) struct Scanner<'a>(pub &'a [u8]);

/// With its width. It takes no scanner, which can then stay in registers.
#[cold]
fn any_varint(bytes: &[u8]) -> Option<(u32, usize)> {
    let mut value = 0;
    for (at, &byte) in bytes.iter().take(5).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * at);
        if byte < 0x80 {
            return Some((value.try_into().ok()?, at + 1));
        }
    }
    None
}

impl Scanner<'_> {
    #[inline(always)]
    pub(super) fn varint(&mut self) -> Option<u32> {
        match *self.0 {
            [byte @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Some(byte.into())
            }
            [low, high @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Some(u32::from(low & 0x7f) | u32::from(high) << 7)
            }
            [low, middle, high @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Some(u32::from(low & 0x7f) | u32::from(middle & 0x7f) << 7 | u32::from(high) << 14)
            }
            _ => {
                let (value, width) = any_varint(self.0)?;
                self.0 = &self.0[width..];
                Some(value)
            }
        }
    }

    #[inline(always)]
    fn take_key(&mut self, key: u32) -> bool {
        let rest = match key {
            ..0x80 => self.0.strip_prefix(&[key as u8]),
            _ => self.0.strip_prefix(&[key as u8 | 0x80, (key >> 7) as u8]),
        };
        let Some(rest) = rest else { return false };
        self.0 = rest;
        true
    }

    #[inline(always)]
    pub(super) fn optional(&mut self, field: u32) -> Option<Option<u32>> {
        if self.take_key(key(field, VARINT)) { self.varint().map(Some) } else { Some(None) }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, field: u32) -> Option<u32> {
        self.optional(field).map(Option::unwrap_or_default)
    }

    #[inline(always)]
    pub(super) fn flag(&mut self, field: u32) -> Option<bool> {
        self.number(field).map(|number| number != 0)
    }

    #[inline(always)]
    fn contents(&mut self) -> Option<Self> {
        let length = self.varint()?;
        self.0.split_off(..length as usize).map(Self)
    }

    /// What `read` makes of the message, which it must use up.
    #[inline(always)]
    pub(super) fn nested<T>(
        &mut self,
        field: u32,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<Option<T>> {
        if !self.take_key(key(field, DELIMITED)) {
            return Some(None);
        }
        let mut inner = self.contents()?;
        read(&mut inner).filter(|_| inner.0.is_empty()).map(Some)
    }

    /// A message that has just one field, itself a message: that field's number, and its contents.
    #[inline(always)]
    pub(super) fn one_of(&mut self) -> Option<(u32, Self)> {
        let found = self.varint().filter(|&found| found == key(found >> 3, DELIMITED))?;
        Some((found >> 3, self.contents()?))
    }

    /// Fills `list` with a repeated message.
    #[inline(always)]
    pub(super) fn repeated<T>(
        &mut self,
        field: u32,
        list: &mut Vec<T>,
        mut read: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<()> {
        list.clear();
        while let Some(item) = self.nested(field, &mut read)? {
            list.push(item);
        }
        Some(())
    }

    /// Adds a packed list to `list`, if every number is below `bound`.
    #[inline(always)]
    pub(super) fn list<T>(
        &mut self,
        field: u32,
        bound: usize,
        list: &mut impl Extend<T>,
        item: impl Fn(u32) -> T,
    ) -> Option<()> {
        let read = |packed: &mut Self| {
            let bytes = std::mem::take(&mut packed.0);
            let highest = bytes.iter().fold(0, |highest, &byte| byte.max(highest));
            if usize::from(highest) < bound.min(0x80) {
                list.extend(bytes.iter().map(|&byte| item(byte.into())));
                return Some(());
            }
            // With the count known, the list need not be asked for room at each number.
            let count = bytes.iter().filter(|&&byte| byte < 0x80).count();
            let mut rest = Scanner(bytes);
            let mut are_valid = true;
            list.extend((0..count).map(|_| {
                let number = rest.varint().filter(|&number| (number as usize) < bound);
                are_valid &= number.is_some();
                item(number.unwrap_or_default())
            }));
            (are_valid && rest.0.is_empty()).then_some(())
        };
        self.nested(field, read).map(drop)
    }

    /// Adds all that is left, as the numbers of a packed list.
    #[inline(always)]
    pub(super) fn numbers<T>(
        &mut self,
        list: &mut impl Extend<T>,
        item: impl Fn(u32) -> Option<T>,
    ) -> Option<()> {
        while !self.0.is_empty() {
            list.extend([item(self.varint()?)?]);
        }
        Some(())
    }
}
