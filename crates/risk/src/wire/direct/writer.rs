//! Appending protobuf fields in one pass.

use super::{DELIMITED, VARINT, key};

/// The first number that takes two bytes.
const TWO_BYTES: u32 = 0x80;
const MAX_VARINT_BYTES: usize = 5;

/// Writes at the end of some bytes.
pub struct ProtoWriter<'a>(pub &'a mut Vec<u8>);

impl ProtoWriter<'_> {
    #[inline(always)]
    fn varint(&mut self, mut value: u32) {
        while value >= TWO_BYTES {
            self.0.push(value as u8 | TWO_BYTES as u8);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    #[inline(always)]
    fn pair(&mut self, key: u32, value: u32) {
        if key | value < TWO_BYTES {
            self.0.extend_from_slice(&[key as u8, value as u8]);
        } else {
            self.varint(key);
            self.varint(value);
        }
    }

    /// A plain field, which is left out if it is 0.
    #[inline(always)]
    pub(super) fn number(&mut self, field: u32, value: impl Into<u32>) {
        let value = value.into();
        // Whether it is 0 is seldom predictable, so it is written and then taken back.
        let start = self.0.len();
        self.pair(key(field, VARINT), value);
        let end = std::hint::select_unpredictable(value == 0, start, self.0.len());
        self.0.truncate(end);
    }

    /// A message of three plain fields, numbered from 1.
    #[inline(always)]
    pub(super) fn three_numbers(&mut self, field: u32, [first, second, third]: [u32; 3]) {
        self.nested(field, |writer| {
            writer.number(1, first);
            writer.number(2, second);
            writer.number(3, third);
        });
    }

    #[inline(always)]
    pub(super) fn optional(&mut self, field: u32, value: Option<u32>) {
        if let Some(value) = value {
            self.pair(key(field, VARINT), value);
        }
    }

    /// A packed list whose numbers mostly take one byte each.
    #[inline(always)]
    pub(super) fn list<T: Copy>(&mut self, field: u32, items: &[T], code: impl Fn(T) -> u32) {
        if items.iter().fold(0, |all, &item| all | code(item)) < TWO_BYTES {
            self.byte_list(field, items, |item| code(item) as u8);
        } else {
            self.varint_list(field, items, code);
        }
    }

    /// A packed list of numbers under 128.
    #[inline(always)]
    pub(super) fn byte_list<T: Copy>(&mut self, field: u32, items: &[T], code: impl Fn(T) -> u8) {
        if !items.is_empty() {
            self.pair(key(field, DELIMITED), items.len() as u32);
            self.0.extend(items.iter().map(|&item| code(item)));
        }
    }

    /// A packed list of any numbers.
    #[inline(always)]
    pub(super) fn varint_list<T: Copy>(
        &mut self,
        field: u32,
        items: &[T],
        code: impl Fn(T) -> u32,
    ) {
        if items.is_empty() {
            return;
        }
        self.nested(field, |writer| {
            let start = writer.0.len();
            writer.0.resize(start + MAX_VARINT_BYTES * items.len(), 0);
            let room = &mut writer.0[start..];
            let mut used = 0;
            for &item in items {
                let mut value = code(item);
                while value >= TWO_BYTES {
                    room[used] = value as u8 | TWO_BYTES as u8;
                    used += 1;
                    value >>= 7;
                }
                room[used] = value as u8;
                used += 1;
            }
            writer.0.truncate(start + used);
        });
    }

    /// A message whose fields `write` appends.
    #[inline(always)]
    pub fn nested(&mut self, field: u32, write: impl FnOnce(&mut Self)) {
        self.pair(key(field, DELIMITED), 0);
        let start = self.0.len();
        write(self);
        match u8::try_from(self.0.len() - start) {
            Ok(length) if u32::from(length) < TWO_BYTES => self.0[start - 1] = length,
            _ => self.widen(start),
        }
    }

    /// Gives the message from `start` on a length of more than the one byte that was left for it.
    fn widen(&mut self, start: usize) {
        let end = self.0.len();
        self.varint((end - start) as u32);
        let mut length = [0; MAX_VARINT_BYTES];
        let width = self.0.len() - end;
        length[..width].copy_from_slice(&self.0[end..]);
        self.0.copy_within(start..end, start - 1 + width);
        self.0[start - 1..][..width].copy_from_slice(&length[..width]);
        self.0.pop();
    }

    /// A message whose fields are encoded already.
    pub fn encoded(&mut self, field: u32, fields: &[u8]) {
        self.pair(key(field, DELIMITED), fields.len() as u32);
        self.0.extend_from_slice(fields);
    }

    /// The fields of a message of a generated type.
    pub fn generated(&mut self, message: &impl prost::Message) {
        message.encode_raw(self.0);
    }
}
