use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::referee::{Fault, FaultKind, GameResult, SeatResult};
use crate::risk::Ending;

const HOUR: Duration = Duration::from_secs(3600);

struct Fixture {
    store: Store,
    id: TournamentId,
    replays: Replays,
    folder: TempDir,
}

/// A tournament of two bots, with three games queued.
async fn fixture() -> Fixture {
    let folder = tempfile::Builder::new().prefix("é ?#%").tempdir().unwrap();
    let store = Store::create_in(folder.path()).await.unwrap();
    let bots = ["a'); DROP TABLE games; --", "b"].map(|name| BotId {
        owner: String::new(),
        name: name.into(),
        version: "1".into(),
    });
    let new =
        NewTournament { name: "t", settings: "{}", replays: "replays", target: 3, bots: &bots };
    let tournament = store.create_tournament(new).await.unwrap();
    store.enqueue(tournament.id, 0, &[vec![0, 1], vec![1, 0], vec![0, 1]]).await.unwrap();
    Fixture { replays: store.replays(&tournament).unwrap(), store, id: tournament.id, folder }
}

impl Fixture {
    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.folder.path().join("replays")).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    async fn claim(&self, most: usize) -> Vec<Finished> {
        self.store.claim(self.id, most, HOUR).await.unwrap().into_iter().map(finished).collect()
    }

    async fn record(&self, games: &[Finished]) -> usize {
        self.store.record(self.id, &self.replays, games).await.unwrap().len()
    }
}

fn finished(claim: Claim) -> Finished {
    let fault = Some(Fault::new(FaultKind::Crash, "exit status 3"));
    let seats = vec![
        SeatResult { place: 1, ..Default::default() },
        SeatResult { place: 2, fault, ..Default::default() },
    ];
    let result = GameResult { ending: Ending::Forfeit, rounds: 4, decisions: claim.number, seats };
    Finished { claim, map: 0, result, replay: Some(b"replay".to_vec()) }
}

#[tokio::test(flavor = "multi_thread")]
async fn games_are_claimed_once_in_order_and_read_back_whole() {
    let f = fixture().await;
    let (first, rest) = (f.claim(2).await, f.claim(5).await);
    assert_eq!(Vec::from_iter(first.iter().chain(&rest).map(|game| game.claim.number)), [1, 2, 3]);
    assert!(f.claim(5).await.is_empty());
    assert_eq!((f.record(&rest).await, f.record(&first).await), (1, 2));

    let rows = f.store.games_after(f.id, 1).await.unwrap();
    assert_eq!((rows.len(), &rows[0].lineup, &rows[0].result), (2, &vec![1, 0], &first[1].result));
    assert_eq!(f.store.tournament(f.id).await.unwrap().played, 3);
    assert!(f.store.entries(f.id).await.unwrap()[0].bot.name.contains("DROP"));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_latest_attempt_is_recorded() {
    let f = fixture().await;
    let stale = f.claim(1).await;
    f.store.release_all(f.id).await.unwrap();
    let latest = f.claim(1).await;
    assert_eq!(
        (f.record(&stale).await, f.record(&latest).await, f.record(&stale).await),
        (0, 1, 0)
    );
    assert_eq!(f.files(), ["000001-2.replay"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn recording_twice_counts_once_and_keeps_the_replay() {
    let f = fixture().await;
    let games = f.claim(1).await;
    assert_eq!((f.record(&games).await, f.record(&games).await), (1, 1));
    assert_eq!(f.store.tournament(f.id).await.unwrap().played, 1);
    assert_eq!(f.files(), ["000001.replay"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn replays_without_a_result_are_swept() {
    let f = fixture().await;
    let games = f.claim(3).await;
    f.replays.put(&games).await.unwrap();
    f.record(&games[..1]).await;
    f.store.release_all(f.id).await.unwrap();
    f.record(&f.claim(1).await).await;
    f.store.sweep(f.id, &f.replays, false).await.unwrap();
    assert_eq!(f.files(), ["000001.replay", "000002-2.replay", "000003.replay"]);
    f.store.sweep(f.id, &f.replays, true).await.unwrap();
    assert_eq!(f.files(), ["000001.replay", "000002-2.replay"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_line_up_voids_the_old_claim() {
    let f = fixture().await;
    let old = f.claim(1).await;
    f.store.replace_lineups(f.id, &[(1, vec![1, 1])]).await.unwrap();
    assert_eq!(f.record(&old).await, 0);
    assert_eq!(f.claim(1).await[0].claim.lineup, [1, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_tournament_gives_out_no_games_and_nothing_is_queued_twice() {
    let f = fixture().await;
    f.store.set_state(f.id, RunState::Paused).await.unwrap();
    assert!(f.claim(1).await.is_empty());
    assert!(f.store.enqueue(f.id, 2, &[vec![0, 1]]).await.is_err());
}
