//! Every test here runs on both databases, each with both kinds of place for replays.

use std::time::Duration;

use arbiter_referee::{Ending, Fault, FaultKind, GameResult, SeatResult};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use tempfile::TempDir;

use super::*;
use crate::token;

macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {
        on_every_backend!(@ sqlite_folder Sqlite false [] $($test)+);
        on_every_backend!(@ servers_sqlite_s3 Sqlite true [ignore] $($test)+);
        on_every_backend!(@ servers_postgres_folder Postgres false [ignore] $($test)+);
        on_every_backend!(@ servers_postgres_s3 Postgres true [ignore] $($test)+);
    };
    (@ $module:ident $dialect:ident $s3:literal $ignore:tt $($test:ident)+) => {
        mod $module {
            $(on_every_backend!(@@ $dialect $s3 $ignore $test);)+
        }
    };
    (@@ $dialect:ident $s3:literal [$($ignore:ident)?] $test:ident) => {
        #[tokio::test(flavor = "multi_thread")]
        $(#[$ignore = "needs servers: run `.ci/run servers`"])?
        async fn $test() {
            super::$test(super::fixture(super::Dialect::$dialect, $s3).await).await;
        }
    };
}

on_every_backend![
    games_are_claimed_once_in_order_and_read_back_whole,
    claims_made_at_once_do_not_overlap,
    a_claim_can_leave_out_bots,
    only_the_latest_attempt_is_recorded,
    a_lease_runs_out_unless_it_is_renewed,
    recording_twice_counts_once_and_keeps_the_replay,
    replays_without_a_result_are_swept,
    all_claims_can_be_released_at_once,
    a_new_line_up_voids_the_old_claim,
    a_paused_tournament_gives_out_no_games_and_nothing_is_queued_twice,
    the_first_withdrawal_stands,
    a_new_leader_shuts_out_the_last,
];

struct Fixture {
    store: Store,
    id: TournamentId,
    replays: Replays,
    _folder: TempDir,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run `.ci/run servers`"))
}

/// A tournament of two bots, with three games queued.
async fn fixture(dialect: Dialect, s3: bool) -> Fixture {
    let folder = tempfile::Builder::new().prefix("é ?#%").tempdir().unwrap();
    let store = match dialect {
        Dialect::Sqlite => Store::create_in(folder.path()).await,
        Dialect::Postgres => {
            Store::connect(&variable("TEST_POSTGRES").parse().unwrap(), folder.path()).await
        }
    };
    let (store, name) = (store.unwrap(), format!("é ?#%'{}", token::generate()));
    let replays = if s3 {
        assert!(variable("AWS_ENDPOINT_URL").starts_with("http://127.0.0.1:"));
        Replays::place_within("s3://replays/store", &name).unwrap()
    } else {
        "replays".into()
    };
    let bots = ["a'); DROP TABLE games; --", "b"].map(|name| BotId {
        owner: String::new(),
        name: name.into(),
        version: "1".into(),
    });
    let new =
        NewTournament { name: &name, settings: "{}", replays: &replays, target: 3, bots: &bots };
    let tournament = store.create_tournament(new).await.unwrap();
    assert_eq!(store.tournament_named(&name).await.unwrap().unwrap().id, tournament.id);
    store.enqueue(tournament.id, 0, &[[0, 1], [1, 0], [0, 0]].map(lineup)).await.unwrap();
    let replays = store.replays(&tournament).unwrap();
    Fixture { replays, store, id: tournament.id, _folder: folder }
}

impl Fixture {
    /// The (number, attempt) pairs that have a replay, which must be their own.
    async fn files(&self) -> Vec<(u32, u32)> {
        let mut found = Vec::new();
        for (number, attempt) in (1..=3).flat_map(|number| [(number, 1), (number, 2)]) {
            if let Ok(contents) = self.replays.get(AttemptId { number, attempt }).await {
                assert_eq!(contents, [number as u8, attempt as u8]);
                found.push((number, attempt));
            }
        }
        found
    }

    async fn claim(&self, most: usize) -> Vec<FinishedGame> {
        self.store.claim(self.id, most, &[]).await.unwrap().into_iter().map(finished).collect()
    }

    async fn record(&self, games: &[FinishedGame]) -> usize {
        self.store.record(self.id, &self.replays, games).await.unwrap().len()
    }

    /// The same store, to a machine whose leases run out at once.
    fn fickle(&self) -> Store {
        self.store.clone().with_lease(Duration::ZERO)
    }
}

fn finished(claim: Claim) -> FinishedGame {
    let mut seats = vec![SeatResult::default(); 2];
    seats[0].place = 1;
    seats[1].place = 2;
    seats[1].fault = Some(Fault::new(FaultKind::Crash, "exit status 3"));
    let result = GameResult { ending: Ending::Forfeit, rounds: 4, decisions: claim.number, seats };
    FinishedGame {
        map: 0,
        result,
        replay: Some(vec![claim.number as u8, claim.attempt as u8]),
        claim,
    }
}

fn lineup(entries: [usize; 2]) -> Vec<EntryId> {
    entries.map(EntryId).into()
}

fn attempts<const N: usize>(pairs: [(u32, u32); N]) -> [AttemptId; N] {
    pairs.map(|(number, attempt)| AttemptId { number, attempt })
}

fn keys(claims: &[Claim]) -> Vec<(u32, u32)> {
    claims.iter().map(|claim| (claim.number, claim.attempt)).collect()
}

async fn games_are_claimed_once_in_order_and_read_back_whole(f: Fixture) {
    let (first, rest) = (f.claim(2).await, f.claim(5).await);
    assert_eq!(Vec::from_iter(first.iter().chain(&rest).map(|game| game.claim.number)), [1, 2, 3]);
    assert!(f.claim(5).await.is_empty());
    assert_eq!((f.record(&rest).await, f.record(&first).await), (1, 2));

    let rows = f.store.games_after(f.id, 1).await.unwrap();
    assert_eq!(
        (rows.len(), &rows[0].lineup, &rows[0].result),
        (2, &lineup([1, 0]), &first[1].result)
    );
    assert_eq!(f.store.tournament(f.id).await.unwrap().played, 3);
    assert!(f.store.entries(f.id).await.unwrap()[0].bot.name.contains("DROP"));
}

async fn claims_made_at_once_do_not_overlap(f: Fixture) {
    f.store.enqueue(f.id, 3, &vec![lineup([0, 1]); 197]).await.unwrap();
    let claims = (0..40).map(|_| f.store.claim(f.id, 5, &[]));
    let mut all = keys(&futures_util::future::try_join_all(claims).await.unwrap().concat());
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter((1..=200).map(|number| (number, 1))));
}

async fn a_claim_can_leave_out_bots(f: Fixture) {
    assert_eq!(keys(&f.store.claim(f.id, 3, &lineup([1, 10])).await.unwrap()), [(3, 1)]);
}

async fn only_the_latest_attempt_is_recorded(f: Fixture) {
    let stale = f.claim(1).await;
    f.store.release(f.id, &attempts([(1, 1)])).await.unwrap();
    let latest = f.claim(1).await;
    assert_eq!(
        (f.record(&stale).await, f.record(&latest).await, f.record(&stale).await),
        (0, 1, 0)
    );
    assert_eq!(f.files().await, [(1, 2)]);
}

async fn a_lease_runs_out_unless_it_is_renewed(f: Fixture) {
    let held = Vec::from_iter(f.fickle().claim(f.id, 3, &[]).await.unwrap().iter().map(Claim::id));
    assert_eq!(f.store.renew(f.id, &held[..2]).await.unwrap().len(), 2);
    while !f.fickle().tournaments_with_free_games().await.unwrap().contains(&f.id) {}
    assert_eq!(keys(&f.fickle().claim(f.id, 3, &[]).await.unwrap()), [(3, 2)]);

    // Whoever has lost a game can neither renew nor release it.
    assert_eq!(
        f.store.renew(f.id, &attempts([(3, 1), (3, 2)])).await.unwrap(),
        attempts([(3, 2)]).into()
    );
    f.store.release(f.id, &attempts([(3, 1)])).await.unwrap();
    assert_eq!(f.fickle().claim(f.id, 3, &[]).await.unwrap(), []);
}

async fn recording_twice_counts_once_and_keeps_the_replay(f: Fixture) {
    let games = f.claim(1).await;
    assert_eq!((f.record(&games).await, f.record(&games).await), (1, 1));
    assert_eq!(f.store.tournament(f.id).await.unwrap().played, 1);
    assert_eq!(f.files().await, [(1, 1)]);
}

async fn replays_without_a_result_are_swept(f: Fixture) {
    let games = f.claim(3).await;
    f.replays.put(&games).await.unwrap();
    f.record(&games[..1]).await;
    f.store.release(f.id, &attempts([(2, 1)])).await.unwrap();
    f.record(&f.claim(1).await).await;
    f.store.remove_stale_replays(f.id, &f.replays, false).await.unwrap();
    assert_eq!(f.files().await, [(1, 1), (2, 2), (3, 1)]);

    f.store.remove_stale_replays(f.id, &f.replays, true).await.unwrap();
    assert_eq!(f.files().await, [(1, 1), (2, 2)]);
}

async fn all_claims_can_be_released_at_once(f: Fixture) {
    f.claim(3).await;
    f.store.release_all(f.id).await.unwrap();
    assert_eq!(f.claim(3).await.len(), 3);
}

async fn a_new_line_up_voids_the_old_claim(f: Fixture) {
    let old = f.claim(1).await;
    f.store.replace_lineups(f.id, &[(1, lineup([1, 1])), (3, lineup([1, 0]))]).await.unwrap();
    assert_eq!(f.record(&old).await, 0);
    let lineups = Vec::from_iter(f.claim(3).await.into_iter().map(|game| game.claim.lineup));
    assert_eq!(lineups, [[1, 1], [1, 0], [1, 0]].map(lineup));
}

async fn a_paused_tournament_gives_out_no_games_and_nothing_is_queued_twice(f: Fixture) {
    f.store.set_state(f.id, RunState::Paused).await.unwrap();
    assert!(f.claim(1).await.is_empty());
    assert!(!f.store.tournaments_with_free_games().await.unwrap().contains(&f.id));
    assert!(f.store.enqueue(f.id, 2, &[lineup([0, 1])]).await.is_err());
}

async fn the_first_withdrawal_stands(f: Fixture) {
    f.store.withdraw(f.id, EntryId(1), "it's\0 gone").await.unwrap();
    f.store.withdraw(f.id, EntryId(1), "again").await.unwrap();
    let entry = f.store.entries(f.id).await.unwrap().remove(1);
    assert_eq!((entry.withdrawn.as_deref(), entry.withdrawn_at), (Some("it's gone"), 3));
}

async fn a_new_leader_shuts_out_the_last(f: Fixture) {
    let tournament = f.store.tournament(f.id).await.unwrap();
    let old = f.fickle().take_lead(&tournament).await.unwrap();
    let heir = Store { lead_terms: Arc::default(), ..f.fickle() };
    let new = heir.take_lead(&tournament).await.unwrap();
    assert!(f.store.enqueue(f.id, 3, &[lineup([0, 1])]).await.is_err());
    heir.enqueue(f.id, 3, &[lineup([0, 1])]).await.unwrap();
    assert_eq!(old.keep().await.to_string(), "another arbiter has taken over");
    assert!(old.give_up(true).await.is_err());
    assert_eq!(f.store.tournament(f.id).await.unwrap().state, RunState::Running);
    new.give_up(true).await.unwrap();
    assert_eq!(f.store.tournament(f.id).await.unwrap().state, RunState::Paused);
}

#[test]
fn a_password_is_never_shown() {
    let cases = [
        ("postgres://me:hunter2@db:5433/games", "postgres://me@db:5433/games"),
        ("postgresql://db/games?password=hunter2", "postgresql://db/games"),
        ("postgres://me:12/hunter2@db/games", "the database"),
        ("postgres://me:12?hunter2@db/games", "the database"),
        ("postgres://me:hunter2#@db/games", "the database"),
        ("mysql://me:hunter2@db/games", "the database"),
        ("me:hunter2@db", "the database"),
    ];
    for (url, shown) in cases {
        let database: Database = url.parse().unwrap();
        assert_eq!([database.to_string(), format!("{database:?}")], [shown; 2]);
    }
}

#[test]
fn half_a_set_of_credentials_is_not_enough() {
    let with = |keys: &[AmazonS3ConfigKey]| {
        let builder = keys.iter().fold(AmazonS3Builder::new(), |b, key| b.with_config(*key, "x"));
        bucket::check_credentials(&builder).is_ok()
    };
    assert!(with(&[AmazonS3ConfigKey::AccessKeyId, AmazonS3ConfigKey::SecretAccessKey]));
    assert!(!with(&[]));
    assert!(!with(&[AmazonS3ConfigKey::RoleArn, AmazonS3ConfigKey::ContainerCredentialsFullUri]));
}
