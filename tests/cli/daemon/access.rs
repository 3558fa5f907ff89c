//! Who may call what, and what they are shown.

use std::os::unix::fs::PermissionsExt;

use tonic::Code;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Caller {
    NoToken,
    WrongToken,
    RevokedBot,
    Bot,
    Organiser,
}

/// For whom a route is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum For {
    Anyone,
    Bots,
    Organiser,
    /// Other commands serve it, and the daemon must not.
    Nobody,
}

const ROUTES: &[(&str, For)] = &[
    ("/arbiter.v1.PlayService/Play", For::Bots),
    ("/arbiter.v1.EntrantService/ListGames", For::Bots),
    ("/arbiter.v1.EntrantService/GetReplay", For::Bots),
    ("/arbiter.v1.AdminService/AddEntrant", For::Organiser),
    ("/arbiter.v1.AdminService/ReplaceToken", For::Organiser),
    ("/arbiter.v1.AdminService/RevokeToken", For::Organiser),
    ("/arbiter.v1.AdminService/ListEntrants", For::Organiser),
    ("/arbiter.v1.AdminService/CreateTournament", For::Organiser),
    ("/arbiter.v1.AdminService/ListTournaments", For::Organiser),
    ("/arbiter.v1.AdminService/SetTournamentState", For::Organiser),
    ("/arbiter.v1.AdminService/BackUp", For::Organiser),
    ("/grpc.health.v1.Health/Check", For::Anyone),
    ("/grpc.health.v1.Health/Watch", For::Anyone),
    ("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", For::Anyone),
    ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", For::Anyone),
    ("/", For::Anyone),
    ("/page/{*path}", For::Anyone),
    ("/metrics", For::Anyone),
    ("/api/v1/tournaments", For::Anyone),
    ("/api/v1/tournaments/{id}/standings", For::Anyone),
    ("/api/v1/tournaments/{id}/history", For::Anyone),
    ("/api/v1/tournaments/{id}/games", For::Anyone),
    ("/api/v1/tournaments/{id}/games/{number}", For::Anyone),
    ("/api/v1/tournaments/{id}/live", For::Anyone),
    ("/api/v1/tournaments/{id}/live/{number}", For::Anyone),
    ("/api/v1/replay", For::Nobody),
    ("/api/v1/seat", For::Nobody),
    ("/results.db", For::Nobody),
    ("/page/../admin-token", For::Nobody),
];

/// Makes a gRPC call with one message, and returns how its first answer went.
pub(super) fn call<M: prost::Message + 'static>(
    address: &str,
    path: &str,
    token: Option<&str>,
    message: M,
) -> Status {
    let mut request = tonic::Request::new(tokio_stream::once(message));
    if let Some(token) = token {
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    }
    let called = async {
        let endpoint = tonic::transport::Endpoint::from_shared(format!("http://{address}"));
        let mut grpc = tonic::client::Grpc::new(endpoint.unwrap().connect().await.unwrap());
        grpc.ready().await.unwrap();
        let codec = tonic_prost::ProstCodec::<M, ()>::default();
        grpc.streaming(request, path.parse().unwrap(), codec).await?.into_inner().message().await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(called).err().unwrap_or(Status::ok(""))
}

#[test]
fn the_table_has_every_route() {
    let protos = [
        include_str!("../../../proto/arbiter/v1/play.proto"),
        include_str!("../../../proto/arbiter/v1/admin.proto"),
        include_str!("../../../proto/arbiter/v1/entrant.proto"),
    ];
    let routers =
        [include_str!("../../../src/web/mod.rs"), include_str!("../../../src/daemon/mod.rs")];
    let after = |sources: &[&'static str], start: &'static str, end: char| -> Vec<&str> {
        let pieces = sources.iter().flat_map(|source| source.split(start).skip(1));
        pieces.map(|piece| piece.split(end).next().unwrap()).collect()
    };
    let found = [after(&protos, "\n  rpc ", '('), after(&routers, ".route(\"", '"')].concat();
    assert!(found.len() > 20);
    for route in found {
        assert!(
            ROUTES.iter().any(|(path, _)| path.ends_with(route)),
            "{route} is not in the table"
        );
    }
}

#[test]
fn every_route_lets_in_only_its_own_callers_and_shows_no_secret() {
    const SEED: &str = "7310492856123";
    let mut host = Host { log: "debug", ..Host::new() };
    host.serve("--no-ladder");
    let [alice, idle, revoked] = ["alice", "idle", "revoked"].map(|name| host.add(name));
    host.admin("revoke revoked").ok();
    let admin = host.scratch.read("arbiter-data/admin-token").trim().to_owned();

    // Game 1 is over, and game 2 under way.
    let (mut wire, _) = host.join(&alice, "").unwrap();
    let file = format!("bots = ['alice=remote', 'house:turtle']\nrules = 'mission'\nseed = {SEED}");
    host.create("cup", &file).ok();
    let prompt = wire.prompt();
    wire.reply(pb::Reply { resign: true, note: "my-secret".into(), ..plain_reply(&prompt) });
    wire.prompt();
    host.await_games("cup", 1);
    let secrets = [SEED, "my-secret", "arbiter-data", &alice, &idle, &revoked, &admin];

    let callers = [
        (Caller::NoToken, None),
        (Caller::WrongToken, Some("0123456789012345678901234567890123456789")),
        (Caller::RevokedBot, Some(&*revoked)),
        (Caller::Bot, Some(&*idle)),
        (Caller::Organiser, Some(&*admin)),
    ];
    for (&(route, whom), (caller, token)) in
        ROUTES.iter().flat_map(|route| callers.map(|it| (route, it)))
    {
        if route.starts_with("/arbiter.") || route.starts_with("/grpc.") {
            let code = call(&host.address, route, token, ()).code();
            let wanted = match (whom, caller) {
                (For::Anyone, _)
                | (For::Bots, Caller::Bot)
                | (For::Organiser, Caller::Organiser) => None,
                (_, Caller::Bot | Caller::Organiser) => Some(Code::PermissionDenied),
                _ => Some(Code::Unauthenticated),
            };
            // The message is empty, which a service may refuse once it has let the caller in.
            let let_in = matches!(code, Code::Ok | Code::InvalidArgument | Code::NotFound);
            assert_eq!((!let_in).then_some(code), wanted, "{route} for {caller:?}");
        } else {
            let number = if route.contains("live") { "2" } else { "1" };
            let path = route.replace("{id}", "1").replace("{number}", number);
            let header = token.map(|token| format!("Authorization: Bearer {token}\r\n"));
            let (status, body) =
                host.fetch(&path.replace("{*path}", "main.js"), &header.unwrap_or_default());
            assert_eq!(
                status,
                if whom == For::Anyone { 200 } else { 404 },
                "{route} for {caller:?}"
            );
            assert_eq!(secrets.iter().find(|secret| body.contains(**secret)), None, "{route}");
        }
    }

    // The game under way has no replay, even for a bot that is in it, and its film has no names.
    host.mine(&alice, "replay 2 --tournament cup").fails(2, "no finished game 2");
    assert_eq!(host.fetch("/api/v1/tournaments/1/games/2", "").0, 404);
    assert!(!host.fetch("/api/v1/tournaments/1/live/2", "").1.contains("alice"));

    let log = host.stop(Signal::TERM).stderr;
    assert!(log.contains("entrant added") && log.contains("a call was refused"));
    let database = host.scratch.read("arbiter-data/results.db");
    for token in [&alice, &idle, &revoked, &admin] {
        assert!(!log.contains(token) && !database.contains(token));
    }
    log.lines().for_each(|line| assert!(serde_json::from_str::<Value>(line).is_ok(), "{line}"));
}

#[test]
fn an_entrant_reads_its_own_notes_and_faults_and_nobody_elses() {
    let host = Host::serving("--no-ladder");
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| host.add(name));
    let [mut alices, mut bobs] = [&alice, &bob].map(|token| host.join(token, "").unwrap().0);
    host.create("cup", "bots = ['alice=remote', 'bob=remote', 'carol=house:turtle']\ngames = 1")
        .ok();
    std::thread::scope(|scope| {
        scope.spawn(|| play_game(&mut alices, "note-of-alice"));
        let prompt = bobs.prompt();
        bobs.reply(pb::Reply { resign: true, note: "note-of-bob".into(), ..plain_reply(&prompt) });
    });
    host.await_finish("cup");

    for (token, own, other) in [(&alice, "of-alice", "of-bob"), (&bob, "of-bob", "of-alice")] {
        host.mine(token, "replay 1 --tournament cup").ok();
        let replay = arbiter::replay::Replay::read(host.scratch.path("1.replay")).unwrap();
        replay.verify().unwrap();
        assert!(replay.to_json().contains(own) && !replay.to_json().contains(other));
    }
    let faults = |token| host.mine(token, "games --faults --json --tournament cup").json_lines();
    assert_eq!((faults(&alice).len(), text(&faults(&bob)[0]["fault_detail"])), (0, "note-of-bob"));
    assert!(!host.mine(&alice, "games --tournament cup").ok().contains("of-bob"));
    host.mine(&carol, "replay 1 --tournament cup").fails(2, "no finished game 1");
}

#[test]
fn a_bot_cannot_answer_for_another_seat() {
    let host = Host::serving("--no-ladder");
    let [mut first, mut second] = ["a", "b"].map(|name| host.join(&host.add(name), "").unwrap().0);
    host.create("cup", "bots = ['a=remote', 'b=remote']\ngames = 1").ok();
    let Some(Update::Start(start)) = first.update().unwrap() else { panic!("no start") };
    if start.seat != 0 {
        std::mem::swap(&mut first, &mut second);
    }
    let prompt = first.prompt();
    second.reply(pb::Reply { resign: true, ..plain_reply(&prompt) });
    // Once this is refused, what came before it has been read.
    second.send(pb::play_request::Kind::NewGame(pb::NewGame::default()));
    assert_eq!(last_words(second).code(), Code::InvalidArgument);
    let end = play_game(&mut first, "");
    assert_eq!((end.fault, end.places), (None, vec![1, 2]));
}

#[test]
fn the_admin_token_is_in_a_private_file_or_a_variable() {
    let mut host = Host::serving("");
    let file = host.scratch.path("arbiter-data/admin-token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let token = host.scratch.read("arbiter-data/admin-token");
    let from_afar = |token: &str| {
        let mut command =
            host.scratch.command("admin list --data none --address", &[&host.address]);
        Background::start(command.env("ARBITER_ADMIN_TOKEN", token)).finish()
    };
    assert!(from_afar(&token).ok().contains("ladder"));
    from_afar("short").fails(2, "20 or more");
    from_afar(&host.add("alice")).fails(2, "does not open the admin service");

    host.stop(Signal::TERM).ok();
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o644)).unwrap();
    host.scratch.run("serve --listen 0", &[]).fails(2, "chmod 600");
}

#[test]
fn other_users_can_read_nothing_in_a_data_folder_that_was_there_before() {
    let mut host = Host::new();
    let folder = host.scratch.path("arbiter-data");
    std::fs::create_dir(&folder).unwrap();
    host.serve("--no-ladder");
    host.create("cup", "bots = ['house:random', 'house:turtle']\ngames = 1").ok();
    host.await_finish("cup");
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().map(Result::unwrap);
    let modes: Vec<u32> = entries.map(|it| it.metadata().unwrap().permissions().mode()).collect();
    assert!(modes.len() > 4 && modes.iter().all(|mode| mode & 0o077 == 0), "{modes:?}");
}
