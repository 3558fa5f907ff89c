//! How much time a seat has.

use std::fmt;
use std::time::Duration;

/// A seat's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    /// What it starts with.
    pub bank: Duration,
    /// What it gains at the start of each of its turns.
    pub increment: Duration,
    /// How far the clock may go below zero, for jitter, before it has run out.
    pub margin: Duration,
}

impl TimeControl {
    const MARGIN: Duration = Duration::from_millis(100);
    const MAX_SECONDS: f64 = 86_400.0;

    /// Reads `BANK+INCREMENT` or `BANK` in seconds, or `none`.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        if text == "none" {
            return Ok(None);
        }
        let seconds = |part: &str| {
            let seconds =
                part.trim().parse().ok().filter(|s| (0.0..=Self::MAX_SECONDS).contains(s))?;
            Some(Duration::from_millis((seconds * 1000.0_f64).round() as u64))
        };
        let (bank, increment) = text.split_once('+').unwrap_or((text, "0"));
        match (seconds(bank), seconds(increment)) {
            (Some(bank), Some(increment)) if !bank.is_zero() => {
                Ok(Some(Self { bank, increment, margin: Self::MARGIN }))
            }
            _ => Err(format!(
                "a time control is BANK+INCREMENT in seconds, such as 20+1, with a bank from 0.001 \
                 to 86400, or `none`; not {text:?}"
            )),
        }
    }
}

/// As `--time` takes it.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.bank.as_secs_f64(), self.increment.as_secs_f64())
    }
}
