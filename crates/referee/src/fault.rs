//! Why a seat forfeits.

/// The kinds of fault.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// The bot's process or connection ended.
    Crash,
    /// Its clock ran out.
    Timeout,
    /// It sent three illegal orders at one decision, or something that is not the protocol.
    Illegal,
    /// It gave up.
    Resigned,
}

/// Why a seat forfeited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The kind.
    pub kind: FaultKind,
    /// The cause, for people.
    pub detail: String,
}

impl Fault {
    const MAX_DETAIL_BYTES: usize = 1000;

    /// A long detail is cut short.
    pub fn new(kind: FaultKind, detail: impl AsRef<str>) -> Self {
        let detail = detail.as_ref();
        Self {
            kind,
            detail: detail[..detail.floor_char_boundary(Self::MAX_DETAIL_BYTES)].to_owned(),
        }
    }
}
