//! Servers that restart, and a network that fails.

use std::sync::atomic::Ordering::SeqCst;

use super::proxy::Proxy;
use super::servers::{Kind, PASSWORD, Server};
use super::*;
use crate::support::Signal;

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_that_is_cut_off_cannot_record_when_it_is_back() {
    let cluster = Cluster::new();
    let director = cluster.start_without_playing("");
    let (proxy, proxied_url) = Proxy::start(&cluster.database);
    let mut isolated = cluster.worker(2);
    isolated.env("ARBITER_DATABASE", proxied_url);
    let isolated = cluster.start_until_gate(isolated);
    proxy.toggle();
    cluster.open_gate();
    let folder = std::path::PathBuf::from(cluster.query("SELECT replays FROM tournaments"));
    wait_until("it has finished its game", || folder.join("000001.replay").exists());

    Background::start(&mut cluster.worker(2)).finish().ok();
    proxy.toggle();
    isolated.line("game 1 was given out again");
    isolated.finish().ok();
    director.finish().ok();
    assert!(!folder.join("000001.replay").exists());
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn commits_whose_answers_are_lost_count_once() {
    let cluster = Cluster::new();
    let (proxy, proxied_url) = Proxy::start(&cluster.database);
    proxy.loses_commits.store(true, SeqCst);
    Background::start(cluster.tournament(S3).env("ARBITER_DATABASE", proxied_url)).finish().ok();
    assert!(proxy.commits_lost.load(SeqCst) >= 2);
    cluster.assert_as_on_one_machine();
}

/// Restarts `server` while two machines are in mid-game. Both must notice, and say no password.
fn assert_survives_restart(cluster: &Cluster, server: &mut Server) {
    let machines = [
        cluster.start_until_gate(cluster.tournament(S3)),
        cluster.start_until_gate(cluster.worker(30)),
    ];
    server.restart(|| {
        cluster.open_gate();
        for machine in &machines {
            machine.line("trying again for up to 5 minutes");
        }
    });
    for machine in machines {
        let ran = machine.finish();
        assert!(ran.stderr.contains("answers again"), "{ran:#?}");
        assert!(!ran.stderr.contains(PASSWORD), "{ran:#?}");
        ran.ok();
    }
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_run_survives_a_restart_of_postgresql() {
    let mut postgres = Server::start(Kind::Postgres);
    assert_survives_restart(
        &Cluster::on(&postgres.url(), &variable("AWS_ENDPOINT_URL")),
        &mut postgres,
    );
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_run_survives_a_restart_of_the_object_store() {
    let mut s3 = Server::start(Kind::S3);
    assert_survives_restart(&Cluster::on(&variable("TEST_POSTGRES"), &s3.url()), &mut s3);
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn after_a_restart_of_postgresql_a_holder_has_one_more_lease() {
    let postgres = Server::start(Kind::Postgres);
    let cluster = Cluster::on(&postgres.url(), &variable("AWS_ENDPOINT_URL"));
    let director = cluster.start_without_playing("");
    wait_until("games are queued", || cluster.query("SELECT count(*) FROM queue") != "0");
    cluster.query("UPDATE queue SET attempt = 1, lease_until = 1000 WHERE number = 1");
    // The server has been up for less than this worker's lease, so it must leave game 1 alone.
    let long_lease = Background::start(&mut cluster.worker(3600));
    cluster.await_played(GAMES - 1);
    assert_eq!(cluster.query("SELECT number, attempt FROM queue"), "1|1");
    Background::start(&mut cluster.worker(2)).finish().ok();
    for machine in [director, long_lease] {
        machine.finish().ok();
    }
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_director_stops_when_told_to_in_an_outage_of_the_object_store() {
    let mut s3 = Server::start(Kind::S3);
    let cluster = Cluster::on(&variable("TEST_POSTGRES"), &s3.url());
    let director = cluster.start_until_gate(cluster.tournament(S3));
    s3.restart(|| {
        cluster.open_gate();
        director.line("trying again for up to 5 minutes");
        director.stop(Signal::TERM).fails(1, "interrupted with 0 games");
    });
    assert_eq!(cluster.query("SELECT state FROM tournaments"), "paused");
    Background::start(&mut cluster.tournament(S3)).finish().ok();
    cluster.assert_as_on_one_machine();
}
