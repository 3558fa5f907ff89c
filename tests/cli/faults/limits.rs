//! The machine runs out of files, processes or disk space. No bot forfeits because of that.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use crate::support::results::{SHORT_GAMES, assert_contains, faults, house, rows};
use crate::support::{ARBITER, Background, Ran, Scratch};

/// Returns whether the tournament was played.
#[track_caller]
fn is_played_or_names_limit(ran: Ran, limit: &str) -> bool {
    if ran.status != Some(0) {
        ran.fails(1, limit);
        return false;
    }
    let table = ran.json();
    assert!(rows(&table).iter().all(|bot| bot["faults"] == 0 && bot["withdrawn"].is_null()));
    true
}

#[test]
fn too_few_file_descriptors_are_an_error_that_names_the_limit() {
    let played = [8, 12, 16, 32, 64, 72, 80, 256].map(|files| {
        let scratch = Scratch::new();
        let words = format!("tournament --games 8 --json {SHORT_GAMES}");
        let mut command =
            scratch.command_with_limit(&format!("ulimit -n {files}"), ARBITER, &words);
        is_played_or_names_limit(Background::start(&mut command).finish(), "ulimit -n")
    });
    assert!(!played[0]);
    assert!(played[7]);
}

#[test]
fn too_few_processes_are_an_error_that_names_the_limit() {
    let scratch = Scratch::new();
    std::fs::set_permissions(scratch.path(""), PermissionsExt::from_mode(0o777)).unwrap();
    std::fs::copy(ARBITER, scratch.path("arbiter")).unwrap();
    let played = (1..=32).map(|processes| {
        // The option is -u in bash and -p in dash.
        let limit = format!("{{ ulimit -u {processes} || ulimit -p {processes}; }} 2> /dev/null");
        let words = format!("tournament --games 8 --json --out cup{processes} {SHORT_GAMES}");
        let mut command = scratch.command_with_limit(&limit, "./arbiter", &words);
        // The limit counts all of a user's processes, and does not bind root.
        if rustix::process::geteuid().is_root() {
            command.uid(1_000_000 + 100 * (std::process::id() % 10_000) + processes);
        }
        is_played_or_names_limit(Background::start(&mut command).finish(), "ulimit -u")
    });
    let played: Vec<bool> = played.collect();
    assert!(!played[0]);
}

#[test]
fn a_full_disk_stops_the_run_and_loses_nothing_that_was_recorded() {
    let bots = [house("a", "raider"), house("b", "random")];
    // The smaller limit is met on opening the database, and the larger in mid-run.
    for (blocks, games) in [(1, 20), (200, 600)] {
        let scratch = Scratch::new();
        scratch.tournament(&format!("{SHORT_GAMES} --games 10"), &bots).finish().ok();
        let before = scratch.games();
        let flags = format!("{SHORT_GAMES} --games {games}");
        let words = format!("tournament --out cup {flags} --bot {} --bot {}", bots[0], bots[1]);
        let mut command =
            scratch.command_with_limit(&format!("ulimit -f {blocks}"), ARBITER, &words);
        let ran = Background::start(&mut command).finish();
        ran.fails(1, "cup");
        assert_contains(&ran.stderr, "disk");

        assert_eq!(scratch.games()[..10], before);
        scratch.tournament(&flags, &bots).finish().ok();
        scratch.assert_all_recorded(games);
        assert!(scratch.games().iter().all(|game| faults(game) == ["-", "-"]));
    }
}
