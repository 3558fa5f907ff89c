//! Playing games whose bots were seated by someone else, as a ladder's are.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{Arena, GameSetup, Recorder, play};
use crate::bots::{GameInbox, Occupant};
use crate::store::{Claim, FinishedGame};

/// A claimed game with everyone in their seats.
pub(crate) struct Seated {
    pub claim: Claim,
    /// By seat.
    pub names: Vec<String>,
    pub occupants: Vec<Occupant>,
    pub inbox: Arc<GameInbox>,
}

impl Arena {
    /// As [`Arena::run`], for the games that come from `seated` instead of the queue.
    pub(crate) async fn run_seated(
        self,
        mut seated: mpsc::Receiver<Seated>,
        stop: CancellationToken,
    ) -> Result<()> {
        let (finished, to_record) = mpsc::channel(Recorder::BATCH);
        let (_never_idle, is_idle) = watch::channel(false);
        let mut recorder = tokio::spawn(Recorder::new(&self).run(to_record, is_idle, stop.clone()));
        let (mut games, mut inboxes) = (JoinSet::new(), HashMap::new());
        let (played, recorded) = loop {
            tokio::select! {
                Some(game) = seated.recv() => {
                    inboxes.insert(game.claim.number, game.inbox.clone());
                    match self.play_seated(game, finished.clone()) {
                        Ok(playing) => drop(games.spawn(playing)),
                        Err(error) => break (Err(error), None),
                    }
                }
                Some(over) = games.join_next() => match over {
                    Ok(number) => drop(inboxes.remove(&number)),
                    Err(error) => break (Err(error.into()), None),
                },
                recorded = &mut recorder => break (Ok(()), Some(recorded)),
                () = stop.cancelled() => break (Ok(()), None),
            }
        };
        drop((seated, finished));
        inboxes.values().for_each(|inbox| inbox.abandon());
        while games.join_next().await.is_some() {}
        match recorded {
            Some(recorded) => recorded?.and(played),
            None => Recorder::finish(recorder).await.and(played),
        }
    }

    /// The game, which gives its number when it is over.
    fn play_seated(
        &self,
        Seated { claim, names, occupants, inbox }: Seated,
        finished: mpsc::Sender<FinishedGame>,
    ) -> Result<impl Future<Output = u32> + use<>> {
        let game = self.pairing(&claim, names)?;
        let (number, map) = (claim.number, self.conditions.map_of(claim.number) as u32);
        let listing = game.keeps_replay.then(|| {
            self.live.list(
                self.tournament,
                (claim.number, claim.attempt),
                &game.game,
                &game.names,
                &inbox,
            )
        });
        Ok(async move {
            let _listed = listing;
            if let Some((result, replay)) = play(game, occupants, &inbox).await {
                let _ = finished.send(FinishedGame { claim, map, result, replay }).await;
            }
            number
        })
    }

    pub(super) fn pairing(&self, claim: &Claim, names: Vec<String>) -> Result<GameSetup> {
        let key = self.conditions.key(claim.number, claim.attempt);
        Ok(GameSetup {
            number: claim.number,
            game: self.conditions.game(self.conditions.map_of(claim.number), key)?,
            key,
            time_control: self.conditions.time_control,
            names,
            keeps_replay: self.replays.are_kept(),
        })
    }
}
