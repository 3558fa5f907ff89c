//! Writing a replay while its game goes on, so that a game in progress takes little memory.

use std::borrow::Cow;
use std::cell::RefCell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prost::Message;
use zstd::bulk::Compressor;

use super::file::MAX_BYTES;
use super::size::check_size;
use super::spill::{BLOCK_BYTES, Spilled};
use super::{
    Branch, EarlierPlay, Entrant, FORMAT_VERSION, GameKey, GameResult, RULES_REVISION, Remark,
    Step, TimeControl,
};
use crate::risk::{Event, Game};
use crate::wire::{Decoded, Encode, Ids, ProtoWriter, WireError, pb, write_events};

const STEPS_FIELD: u32 = 9;
const ZSTD_LEVEL: i32 = 1;

/// Protobuf reads messages that follow one another as one merged message, so each part of the
/// replay is just appended.
pub struct ReplayWriter {
    spilled: Spilled,
    encoded: Vec<u8>,
    charged_micros: Vec<u32>,
    is_too_large: bool,
}

/// Why a game has no replay.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// It is past the limits of the reader.
    #[error("it would be too large to read: the limit is 256 MiB before compression")]
    TooLarge,
    /// The file that it was spilled into has failed.
    #[error("its beginning cannot be read back from the disk: {0}")]
    Lost(#[from] std::io::Error),
}

/// What had been written of a game in progress.
#[derive(Debug)]
pub struct Unfinished(Vec<u8>);

impl Unfinished {
    /// The events of the opening, and of each step.
    pub(crate) fn events(&self, game: &Game) -> Decoded<Vec<Vec<Event>>> {
        let replay =
            pb::Replay::decode(&self.0[..]).map_err(|error| WireError(error.to_string()))?;
        let steps = replay.steps.into_iter().map(|step| step.events);
        std::iter::once(replay.opening)
            .chain(steps)
            .map(|events| Ids(game).events(events))
            .collect()
    }
}

impl ReplayWriter {
    /// For a new game, whose set-up brought about `opening`.
    pub fn new(
        number: u32,
        game: &Game,
        time_control: Option<TimeControl>,
        key: GameKey,
        lineup: &[Entrant],
        opening: &[Event],
    ) -> Self {
        Self::with_header(&header(number, game, time_control, key, lineup, opening, &[]))
    }

    /// For a game that goes on from `branch`.
    pub fn after(
        branch: &Branch,
        number: u32,
        time_control: Option<TimeControl>,
        key: GameKey,
        lineup: &[Entrant],
    ) -> Self {
        let game = branch.state().game();
        let header =
            header(number, game, time_control, key, lineup, &branch.opening, &branch.plays);
        let mut writer = Self::with_header(&header);
        branch.steps.iter().for_each(|step| writer.push(step));
        writer
    }

    fn with_header(header: &pb::Replay) -> Self {
        let encoded = header.encode_to_vec();
        Self {
            spilled: Spilled::default(),
            encoded,
            charged_micros: Vec::new(),
            is_too_large: false,
        }
    }

    /// Appends the next step.
    pub fn push(&mut self, step: &Step) {
        self.is_too_large |= (self.spilled.len() + self.encoded.len()) as u64 > MAX_BYTES;
        if self.is_too_large {
            self.spilled = Spilled::default();
            self.encoded = Vec::new();
            return;
        }
        ProtoWriter(&mut self.encoded).nested(STEPS_FIELD, |writer| step.encode(writer));
        self.charged_micros.push(micros(step.charged));
        if self.encoded.len() >= BLOCK_BYTES && Spilled::is_possible() {
            let charged_micros = std::mem::take(&mut self.charged_micros);
            self.encoded
                .extend(pb::Replay { charged_micros, ..pb::Replay::default() }.encode_to_vec());
            self.spilled.take_from(&mut self.encoded);
            self.encoded.shrink_to(BLOCK_BYTES + BLOCK_BYTES / 4);
        }
    }

    /// Records when the game ended.
    pub fn set_finished_at(&mut self, time: SystemTime) {
        let finished_at_ms = millis_since_1970(time);
        self.encoded.extend(pb::Replay { finished_at_ms, ..pb::Replay::default() }.encode_to_vec());
    }

    /// A copy of what has been written.
    pub fn so_far(&self) -> Result<Unfinished, WriteError> {
        self.bytes().map(|bytes| Unfinished(bytes.into_owned()))
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>, WriteError> {
        if self.is_too_large {
            return Err(WriteError::TooLarge);
        }
        Ok(self.spilled.followed_by(&self.encoded)?)
    }

    /// The contents of the file, which are within the limits of its reader.
    pub fn finish(
        mut self,
        result: &GameResult,
        remarks: &[Vec<Remark>],
    ) -> Result<Vec<u8>, WriteError> {
        let rest = pb::Replay {
            charged_micros: std::mem::take(&mut self.charged_micros),
            outcome: Some(result.into()),
            private_logs: private_logs(remarks),
            ..pb::Replay::default()
        };
        self.encoded.extend(rest.encode_to_vec());
        pack(&self.bytes()?)
    }
}

pub(super) fn pack(encoded: &[u8]) -> Result<Vec<u8>, WriteError> {
    if encoded.len() as u64 > MAX_BYTES || check_size(encoded).is_err() {
        return Err(WriteError::TooLarge);
    }
    Ok(compress(encoded))
}

pub(super) fn header(
    number: u32,
    game: &Game,
    time_control: Option<TimeControl>,
    key: GameKey,
    lineup: &[Entrant],
    opening: &[Event],
    earlier_plays: &[EarlierPlay],
) -> pb::Replay {
    let rules_revision = if game.rules().partial_win_share().is_some() {
        RULES_REVISION
    } else if game.rules().talk || !earlier_plays.is_empty() {
        2
    } else {
        1
    };
    let earlier_plays = earlier_plays.iter().map(|play| pb::EarlierPlay {
        key: play.key.bytes().into(),
        lineup: play.lineup.iter().cloned().map(Into::into).collect(),
        end: play.end as u32,
    });
    pb::Replay {
        format_version: FORMAT_VERSION,
        rules_revision,
        earlier_plays: earlier_plays.collect(),
        number,
        game: Some(game.into()),
        time_control: time_control.map(Into::into),
        key: key.bytes().into(),
        lineup: lineup.iter().cloned().map(Into::into).collect(),
        opening: write_events(opening),
        ..pb::Replay::default()
    }
}

pub(super) fn millis_since_1970(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

pub(super) fn micros(charged: Duration) -> u32 {
    charged.as_micros().try_into().unwrap_or(u32::MAX)
}

pub(super) fn private_logs(remarks: &[Vec<Remark>]) -> Vec<pb::PrivateLog> {
    if remarks.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    remarks
        .iter()
        .map(|own| pb::PrivateLog { remarks: own.iter().map(Into::into).collect() })
        .collect()
}

pub(super) fn compress(encoded: &[u8]) -> Vec<u8> {
    thread_local! {
        // Setting a compressor up costs as much as compressing a game.
        static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new({
            let mut compressor = Compressor::new(ZSTD_LEVEL).expect("the level is valid");
            compressor.include_checksum(true).expect("the option is valid");
            compressor
        });
    }
    let mut packed = COMPRESSOR
        .with_borrow_mut(|compressor| compressor.compress(encoded))
        .expect("compressing into memory cannot fail");
    packed.shrink_to_fit();
    packed
}
