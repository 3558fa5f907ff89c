//! A tournament's settings, and the directors that fill its queue in each format.

mod compare;
mod confinement;
mod director;
mod file;
mod knockout;
mod listed;
mod plan;
mod settings;

pub(crate) use compare::{Comparison, SprtSettings};
pub(crate) use director::{Conclusion, Director, Progress};
pub(crate) use knockout::ranking as knockout_ranking;
pub(crate) use plan::{FormatName, Plan, Sharing};
pub(crate) use settings::{Format, Launching, MapSettings, Settings};
