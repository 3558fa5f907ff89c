//! The beginnings of unfinished replays, kept in one temporary file. Otherwise its replay would
//! be most of a long game's memory, which matters with thousands under way.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::OnceLock;

use parking_lot::{Mutex, MutexGuard};

pub(super) const BLOCK_BYTES: usize = 4096;

static SPILL_FILE: OnceLock<Mutex<SpillFile>> = OnceLock::new();

struct SpillFile {
    file: File,
    blocks: u32,
    free: Vec<u32>,
    /// A read has failed, so games keep their replays in memory from then on.
    is_broken: bool,
}

/// From now on, this process's games spill into `file`.
pub fn spill_into(file: File) {
    let empty = SpillFile { file, blocks: 0, free: Vec::new(), is_broken: false };
    SPILL_FILE.get_or_init(|| Mutex::new(empty));
}

fn spill_file() -> Option<MutexGuard<'static, SpillFile>> {
    Some(SPILL_FILE.get()?.lock())
}

impl SpillFile {
    fn seek_to(&mut self, block: u32) -> io::Result<&mut File> {
        self.file.seek(SeekFrom::Start(u64::from(block) * BLOCK_BYTES as u64))?;
        Ok(&mut self.file)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<u32> {
        let block = self.free.last().copied().unwrap_or(self.blocks);
        self.seek_to(block)?.write_all(bytes)?;
        if self.free.pop().is_none() {
            self.blocks += 1;
        }
        Ok(block)
    }

    fn get(&mut self, block: u32, bytes: &mut [u8]) -> io::Result<()> {
        let read = self.seek_to(block).and_then(|file| file.read_exact(bytes));
        self.is_broken |= read.is_err();
        read
    }
}

/// One replay's blocks, in order. They are used again once this is dropped.
#[derive(Debug, Default)]
pub(super) struct Spilled(Vec<u32>);

impl Spilled {
    pub(super) fn is_possible() -> bool {
        SPILL_FILE.get().is_some()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len() * BLOCK_BYTES
    }

    /// Takes whole blocks from the front of `bytes`. What a full disk refuses stays there.
    pub(super) fn take_from(&mut self, bytes: &mut Vec<u8>) {
        let Some(mut spill_file) = spill_file().filter(|file| !file.is_broken) else { return };
        let before = self.0.len();
        let blocks = bytes.chunks_exact(BLOCK_BYTES);
        self.0.extend(blocks.map_while(|block| spill_file.put(block).ok()));
        bytes.drain(..(self.0.len() - before) * BLOCK_BYTES);
    }

    /// All that was taken, and then `rest`.
    pub(super) fn followed_by<'a>(&self, rest: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
        if self.0.is_empty() {
            return Ok(rest.into());
        }
        let mut bytes = Vec::with_capacity(self.len() + rest.len());
        bytes.resize(self.len(), 0);
        for (&block, place) in self.0.iter().zip(bytes.chunks_exact_mut(BLOCK_BYTES)) {
            spill_file().expect("a block was put there").get(block, place)?;
        }
        bytes.extend(rest);
        Ok(bytes.into())
    }
}

impl Drop for Spilled {
    fn drop(&mut self) {
        if let Some(mut spill_file) = spill_file() {
            spill_file.free.append(&mut self.0);
        }
    }
}
