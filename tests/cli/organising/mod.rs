//! An organiser's work, from the tournament file to the published results.

mod comparing;
mod files;
mod formats;
mod hosting;
mod replays;
mod resuming;
mod tables;
