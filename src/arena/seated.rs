//! Playing games whose bots were seated by someone else, as a ladder's are.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{Arena, Match, Recorder, play};
use crate::players::{Chair, Post};
use crate::store::{Claim, Finished};

/// A claimed game with everyone in their seats.
pub(crate) struct Seated {
    pub claim: Claim,
    /// By seat.
    pub names: Vec<String>,
    pub chairs: Vec<Chair>,
    pub post: Arc<Post>,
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
        let (mut games, mut posts) = (JoinSet::new(), HashMap::new());
        let (played, recorded) = loop {
            tokio::select! {
                Some(game) = seated.recv() => {
                    posts.insert(game.claim.number, game.post.clone());
                    match self.play_seated(game, finished.clone()) {
                        Ok(playing) => drop(games.spawn(playing)),
                        Err(error) => break (Err(error), None),
                    }
                }
                Some(over) = games.join_next() => match over {
                    Ok(number) => drop(posts.remove(&number)),
                    Err(error) => break (Err(error.into()), None),
                },
                recorded = &mut recorder => break (Ok(()), Some(recorded)),
                () = stop.cancelled() => break (Ok(()), None),
            }
        };
        drop((seated, finished));
        posts.values().for_each(|post| post.abandon());
        while games.join_next().await.is_some() {}
        match recorded {
            Some(recorded) => recorded?.and(played),
            None => Recorder::finish(recorder).await.and(played),
        }
    }

    /// The game, which gives its number when it is over.
    fn play_seated(
        &self,
        Seated { claim, names, chairs, post }: Seated,
        finished: mpsc::Sender<Finished>,
    ) -> Result<impl Future<Output = u32> + use<>> {
        let game = self.pairing(&claim, names)?;
        let (number, map) = (claim.number, self.conditions.map_of(claim.number) as u32);
        let listing = self.live.list(self.tournament, claim.attempt, &game, &post);
        Ok(async move {
            let _listed = listing;
            if let Some((result, replay)) = play(game, chairs, &post).await {
                let _ = finished.send(Finished { claim, map, result, replay }).await;
            }
            number
        })
    }

    pub(super) fn pairing(&self, claim: &Claim, names: Vec<String>) -> Result<Match> {
        let key = self.conditions.key(claim.number, claim.attempt);
        Ok(Match {
            number: claim.number,
            game: self.conditions.game(self.conditions.map_of(claim.number), key)?,
            key,
            time_control: self.conditions.time_control,
            names,
            keeps_replay: self.replays.are_kept(),
        })
    }
}
