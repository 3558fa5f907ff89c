//! Tournaments that the organiser creates, lists, pauses and cancels.

use super::*;
use crate::support::process_bot;

#[test]
fn several_tournaments_share_their_entrants_with_each_other_and_the_ladder() {
    let host = Host::serving(QUICK);
    let _bots = ["alice", "bob"].map(|name| host.bot(&host.add(name)));
    host.scratch.write("isles.toml", include_str!("../../data/maps/isles.toml"));
    let bots = "bots = ['alice=remote', 'bob=remote', 'house:random']";
    host.create("league", &format!("{bots}\ngames = 12\nrules = 'mission'")).ok();
    host.create(
        "duel",
        &format!(
            "{bots}\ngames = 8\nformat = 'gauntlet'\nseats = 2\nmaps = ['isles.toml', 'random:20']"
        ),
    )
    .ok();
    host.create("cup", &format!("{bots}\ngames = 3\nformat = 'knockout'\nseats = 4")).ok();
    std::fs::remove_file(host.scratch.path("isles.toml")).unwrap();
    for name in ["league", "duel", "cup"] {
        host.await_finish(name);
        assert_eq!(host.faults(name), [""; 0]);
    }
    let (league, duel) = (host.results("games", "league"), host.results("games", "duel"));
    assert_eq!((league.len(), text(&league[0]["rules"])), (12, "mission"));
    assert_eq!(duel.iter().filter(|game| game["map"] == "random:20").count(), 4);
    assert_eq!(host.results("standings", "cup")[0]["knockout"].as_array().unwrap().len(), 3);
    host.await_games("ladder", host.played("ladder") + 1);
}

#[test]
fn a_tournament_is_paused_resumed_and_cancelled() {
    let host = Host::serving("--no-ladder");
    let (mut wire, _) = host.join(&host.add("alice"), "").unwrap();
    host.create("cup", "bots = ['alice=remote', 'house:random']\ngames = 100").ok();
    play_game(&mut wire, "");
    wire.prompt();
    assert_eq!(host.admin("pause cup --json").json()["state"], "paused");
    assert_eq!(play_game(&mut wire, "").ending(), pb::Ending::Abandoned);
    assert_eq!((host.played("cup"), host.metric("arbiter_games_under_way")), (1, Some(0)));

    host.admin("resume cup").ok();
    play_game(&mut wire, "");
    wire.prompt();
    assert!(host.admin("cancel cup").ok().contains("2/100"));
    host.admin("resume cup").fails(2, "cup is cancelled already");
    host.admin("pause other").fails(2, "there is no tournament \"other\"");
    assert_eq!(host.faults("cup"), [""; 0]);
}

#[test]
fn a_late_bot_is_waited_for_and_one_that_never_comes_forfeits() {
    let host = Host::serving("--no-ladder --grace 0.2");
    let (late, _) = (host.add("late"), host.add("never"));
    host.create("a", "bots = ['late=remote', 'house:random']\ngames = 2\nstartup = 200").ok();
    host.create("b", "bots = ['never=remote', 'house:random']\ngames = 4").ok();
    host.await_finish("b");
    assert_eq!(host.faults("b"), ["never crash"; 4]);

    wait_until("it says why", || host.status("a")["note"] == "waiting for late");
    let _bot = host.bot(&late);
    host.await_finish("a");
    assert_eq!(host.faults("a"), [""; 0]);
}

#[test]
fn nobody_forfeits_while_every_entrant_is_away() {
    let host = Host::serving("--no-ladder --grace 1");
    let tokens = ["alice", "bob"].map(|name| host.add(name));
    host.create("cup", "bots = ['alice=remote', 'bob=remote']\ngames = 4").ok();
    // A tournament with one entrant shows that the grace has passed, and is not held up itself.
    let outlast_the_grace = |name| {
        host.create(name, "bots = ['bob=remote', 'house:random']\ngames = 1\nstartup = 2").ok();
        host.await_finish(name);
        assert_eq!(host.faults(name), ["bob crash"]);
    };
    outlast_the_grace("first");
    assert_eq!(host.played("cup"), 0);

    let wires = tokens.each_ref().map(|token| host.join(token, "").unwrap().0);
    std::thread::scope(|scope| {
        for mut wire in wires {
            scope.spawn(move || {
                let prompt = wire.prompt();
                wire.send(pb::play_request::Kind::Leave(pb::Leave {}));
                wire.reply(plain_reply(&prompt));
                wire.play_on().unwrap();
            });
        }
    });
    outlast_the_grace("second");
    assert_eq!(host.status("cup")["note"], "waiting for any of its entrants");
    assert_eq!((host.played("cup"), host.faults("cup")), (1, vec![]));
}

#[test]
fn a_game_that_every_seat_forfeits_is_nobodys_win() {
    let host = Host::serving("--no-ladder --grace 0.1");
    let _there = host.bot(&host.add("there"));
    let _ = ["away", "gone"].map(|name| host.add(name));
    wait_until("it is there", || host.metric("arbiter_entrants_connected") == Some(1));
    let bots = "bots = ['there=remote', 'away=remote', 'gone=remote']";
    host.create("cup", &format!("{bots}\nseats = 2\ngames = 6")).ok();
    host.await_finish("cup");
    let standings = &host.results("standings", "cup")[0]["standings"];
    let column = |key: &str| Value::from_iter((0..3).map(|rank| standings[rank][key].clone()));
    assert_eq!(column("wins"), serde_json::json!([4, 0, 0]));
    assert_eq!(column("faults"), serde_json::json!([0, 4, 4]));
    assert_eq!(column("upper_bound"), serde_json::json!([false, true, true]));
}

#[test]
fn commands_are_launched_only_where_they_are_allowed() {
    let mut host = Host::serving("--no-ladder");
    let file = format!("bots = [\"own={}\", 'house:random']\ngames = 2", process_bot("raider"));
    host.create("cup", &file).fails(2, "without --allow-commands");
    host.stop(Signal::TERM).ok();
    host.serve("--no-ladder --allow-commands");
    host.create("cup", &file).ok();
    host.await_finish("cup");
    assert_eq!(host.faults("cup"), [""; 0]);
}

#[test]
fn a_file_that_cannot_be_played_is_refused() {
    let host = Host::serving("");
    host.add("alice");
    let two = "bots = ['alice=remote', 'house:random']";
    host.create("cup", "bots = ['bob=remote', 'house:random']").fails(2, "no entrant \"bob\"");
    host.create("cup", &format!("{two}\nseats = 4")).fails(2, "alice would have several");
    host.create("cup", &format!("{two}\nmap = 'gone.map'")).fails(2, "gone.map");
    host.scratch.write("untimed.toml", format!("{two}\ntime = 'none'"));
    host.admin("create untimed.toml").fails(2, "needs a clock");
    host.create("ladder", two).fails(2, "there is a tournament \"ladder\" already");
    host.admin("create ladder.toml --name ../up").fails(2, "a tournament's name is");
    assert_eq!(host.admin("list --json").json_lines().len(), 1);
}

#[test]
fn the_daemon_checks_a_request_for_itself() {
    let host = Host::serving("--no-ladder");
    let house = |name: &str, kind: &str| pb::TournamentBot {
        name: name.into(),
        owner: String::new(),
        kind: Some(pb::tournament_bot::Kind::House(kind.into())),
    };
    let sound = pb::CreateTournamentRequest {
        name: "cup".into(),
        format: pb::TournamentFormat::Knockout.into(),
        games: 2,
        seats: 2,
        bots: vec![house("a", "random"), house("b", "turtle")],
        ..Default::default()
    };
    let map = |kind| vec![pb::TournamentMap { kind }];
    let tiny = pb::tournament_map::Kind::Generated(pb::GeneratedMap::default());
    let empty = pb::tournament_map::Kind::Fixed(pb::risk::Game::default());
    type Change<'a> = &'a dyn Fn(&mut pb::CreateTournamentRequest);
    let cases: [(Change, &str); 13] = [
        (&|it| it.format = pb::TournamentFormat::Ladder.into(), "the format is"),
        (&|it| it.games = 0, "games must be"),
        (&|it| it.games = u32::MAX, "games"),
        (&|it| it.games = 100_000_000, "games at a table"),
        (&|it| it.seats = 7, "2 to 6 seats"),
        (&|it| it.seeding = vec![0, 9], "every bot once"),
        (&|it| it.bots[1].name = "a".into(), "two bots are named"),
        (&|it| it.bots[1] = house("b", "wizard"), "wizard"),
        (&|it| it.time = "soon".into(), "a time control is"),
        (&|it| it.startup_seconds = Some(f64::NAN), "startup must be"),
        (&|it| it.maps = map(None), "neither fixed nor generated"),
        (&|it| it.maps = map(Some(tiny.clone())), "no map of 0 territories"),
        (&|it| it.maps = map(Some(empty.clone())), "`map` is missing"),
    ];
    let token = host.scratch.read("arbiter-data/admin-token");
    let create = |request| {
        let path = "/arbiter.v1.AdminService/CreateTournament";
        super::access::call(&host.address, path, Some(token.trim()), request)
    };
    for (change, words) in cases {
        let mut request = sound.clone();
        change(&mut request);
        let status = create(request);
        let is_refused = status.code() == tonic::Code::InvalidArgument;
        assert!(is_refused && status.message().contains(words), "wanted {words:?}: {status}");
    }
    assert_eq!(create(sound).code(), tonic::Code::Ok);
    host.await_finish("cup");
}
