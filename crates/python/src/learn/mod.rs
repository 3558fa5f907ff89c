//! Many games that a learner steps together. They are played without Python's lock, and their
//! observations are written straight into numpy's arrays.

mod decision;
mod episode;
mod layout;
mod observation;
mod threads;

use std::sync::Arc;

use arbiter_risk::risk::Seat;
use numpy::{PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2, PyReadwriteArray3};
use pyo3::prelude::*;

use episode::Episode;
use layout::{Layout, MAX_SEATS, Version};
use threads::Threads;

use crate::interrupt::SignalTimer;
use crate::messages::{read_house_bot, read_seat, value_error};
use crate::setup::PyGame;

#[pyclass(module = "arbiter_bot._native")]
pub(crate) struct Batch {
    episodes: Vec<Episode>,
    /// Of the latest game. On a fixed map all games share it.
    layout: Arc<Layout>,
    threads: Threads,
}

fn check_length(name: &str, length: usize, wanted: usize) -> PyResult<()> {
    if length != wanted {
        return Err(value_error(format!("`{name}` has {length} numbers, not {wanted}")));
    }
    Ok(())
}

#[pymethods]
impl Batch {
    /// Every game must have observations of the same shape as `game`.
    #[new]
    fn new(game: &PyGame, version: u32, threads: usize) -> PyResult<Self> {
        let version = match version {
            1 => Version::One,
            2 => Version::Two,
            _ => return Err(value_error(format!("there is no version {version}"))),
        };
        let layout = Arc::new(Layout::new(game.0.clone(), version));
        Ok(Self { episodes: Vec::new(), layout, threads: Threads::new(threads)? })
    }

    /// Replaces game `index`, or adds it after the last. `lineup` has, by seat, a house bot's
    /// name or `None` for the caller. Only a `detailed` game keeps events, and the last views of
    /// seats that wait.
    fn start(
        &mut self,
        index: usize,
        game: &PyGame,
        lineup: Vec<Option<String>>,
        seed: u64,
        detailed: bool,
    ) -> PyResult<()> {
        check_length("lineup", lineup.len(), game.0.seats().len())?;
        let bots = lineup.iter().map(|name| name.as_deref().map(read_house_bot).transpose());
        let bots = bots.collect::<PyResult<Vec<_>>>()?;
        if !Arc::ptr_eq(&game.0, &self.layout.game) {
            let layout = Layout::new(game.0.clone(), self.layout.version);
            check_length("observation", layout.observation_size(), self.layout.observation_size())?;
            check_length("action_mask", layout.action_count(), self.layout.action_count())?;
            self.layout = Arc::new(layout);
        }
        let episode = Episode::new(self.layout.clone(), &bots, seed, detailed);
        if index == self.episodes.len() {
            self.episodes.push(episode);
        } else {
            self.episode(index)?;
            self.episodes[index] = episode;
        }
        Ok(())
    }

    /// The first of the games that are `acting` whose action is masked out.
    fn find_illegal(
        &self,
        acting: PyReadonlyArray1<bool>,
        actions: PyReadonlyArray1<i64>,
    ) -> PyResult<Option<usize>> {
        let moves = acting.as_slice()?.iter().zip(actions.as_slice()?);
        let mut games = self.episodes.iter().zip(moves);
        Ok(games.position(|(episode, (&acts, &action))| acts && !episode.is_legal(action)))
    }

    /// Takes the action in each game that is `acting`, and lets the house bots play on in all.
    /// `illegal` says which actions were masked out.
    fn play(
        &mut self,
        py: Python,
        acting: PyReadonlyArray1<bool>,
        actions: PyReadonlyArray1<i64>,
        mut illegal: PyReadwriteArray1<bool>,
    ) -> PyResult<()> {
        let acting = acting.as_slice()?;
        let actions = actions.as_slice()?;
        let illegal = illegal.as_slice_mut()?;
        for length in [acting.len(), actions.len(), illegal.len()] {
            check_length("actions", length, self.episodes.len())?;
        }
        let Self { episodes, threads, .. } = self;
        let mut is_done = py.detach(|| {
            let timer = SignalTimer::start();
            let games = episodes.iter_mut().zip(illegal).enumerate();
            threads.all(games, |(index, (episode, illegal))| {
                **illegal = acting[*index] && !episode.act(actions[*index]);
                episode.let_house_play(timer)
            })
        });
        while !is_done {
            py.check_signals()?;
            is_done = py.detach(|| {
                let timer = SignalTimer::start();
                threads.all(episodes.iter_mut(), |episode| episode.let_house_play(timer))
            });
        }
        Ok(())
    }

    /// By game: the seat that is to decide, or -1; and by seat, its reward so far and its place.
    fn write_status(
        &self,
        mut seats: PyReadwriteArray1<i64>,
        mut rewards: PyReadwriteArray2<i8>,
        mut places: PyReadwriteArray2<i8>,
    ) -> PyResult<()> {
        let rewards = rewards.as_slice_mut()?.chunks_exact_mut(MAX_SEATS);
        let places = places.as_slice_mut()?.chunks_exact_mut(MAX_SEATS);
        let rows = seats.as_slice_mut()?.iter_mut().zip(rewards.zip(places));
        for (episode, (seat, (rewards, places))) in self.episodes.iter().zip(rows) {
            *seat = episode.deciding().map_or(-1, |seat| seat.0.into());
            episode.write_results(rewards, places);
        }
        Ok(())
    }

    /// Writes a row for each of these games, as the seat beside it sees that game.
    fn observe(
        &self,
        py: Python,
        indices: PyReadonlyArray1<i64>,
        seats: PyReadonlyArray1<i64>,
        mut observations: PyReadwriteArray2<f32>,
        mut masks: PyReadwriteArray2<i8>,
    ) -> PyResult<()> {
        let observers = indices.as_slice()?.iter().zip(seats.as_slice()?);
        let observers = observers.map(|(&index, &seat)| self.observer(index as usize, seat));
        let observers = observers.collect::<PyResult<Vec<_>>>()?;
        let observations = observations.as_slice_mut()?;
        let masks = masks.as_slice_mut()?;
        let size = self.layout.observation_size();
        let actions = self.layout.action_count();
        check_length("observation", observations.len(), observers.len() * size)?;
        check_length("action_mask", masks.len(), observers.len() * actions)?;
        let rows = observations.chunks_exact_mut(size).zip(masks.chunks_exact_mut(actions));
        py.detach(|| {
            self.threads.all(observers.into_iter().zip(rows), |((episode, seat), row)| {
                episode.observe(*seat, row.0, row.1);
                true
            })
        });
        Ok(())
    }

    fn write_borders(
        &self,
        indices: PyReadonlyArray1<i64>,
        mut borders: PyReadwriteArray3<i32>,
    ) -> PyResult<()> {
        let rows = borders.as_slice_mut()?.chunks_exact_mut(2 * self.layout.border_slots);
        for (&index, row) in indices.as_slice()?.iter().zip(rows) {
            self.episode(index as usize)?.write_borders(row);
        }
        Ok(())
    }

    /// The seat's open prompt, or else one with the last view that it was sent.
    fn prompt(&self, index: usize, seat: i64) -> PyResult<Option<Vec<u8>>> {
        let (episode, seat) = self.observer(index, seat)?;
        Ok(episode.encode_prompt(seat))
    }

    fn game(&self, index: usize) -> PyResult<PyGame> {
        Ok(PyGame(self.episode(index)?.layout.game.clone()))
    }

    fn actions(&self, index: usize) -> PyResult<Vec<i64>> {
        Ok(self.episode(index)?.actions.clone())
    }
}

impl Batch {
    fn episode(&self, index: usize) -> PyResult<&Episode> {
        self.episodes.get(index).ok_or_else(|| value_error(format!("there is no game {index}")))
    }

    fn observer(&self, index: usize, seat: i64) -> PyResult<(&Episode, Seat)> {
        let episode = self.episode(index)?;
        Ok((episode, read_seat(seat, &episode.layout.game)?))
    }
}
