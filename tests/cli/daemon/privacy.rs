//! Nothing is public unless it was made public.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use arbiter::replay::Replay;
use axum::Json;
use axum::response::IntoResponse;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use serde_json::json;

use super::{Daemon, SHORT_LADDER_GAMES};
use crate::models::stand_in::StandIn;
use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{SHORT_GAMES, assert_contains};
use crate::support::{
    ARBITER, Background, BotAction, PlayStream, Scratch, ScriptedBot, Signal, pb, process_bot,
    wait_until,
};

/// Begins every private text that the test supplies.
const MARK: &str = "marked-";
const SEED: &str = "7310492856123";
const PARAMETER: &str = "0.6180339";
const TALK: &str = "marked-talk";
const PARTS: [&str; 7] =
    ["standings", "history", "analysis/0", "games", "games/1", "games/1?seat=0", "games/1?seat=1"];

/// The status and the whole response.
fn get(url: &str, token: &str) -> (u16, String) {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut socket = TcpStream::connect(host).unwrap();
    let authorization =
        if token.is_empty() { String::new() } else { format!("Authorization: Bearer {token}\r\n") };
    write!(socket, "GET /{path} HTTP/1.0\r\nHost: {host}\r\n{authorization}\r\n").unwrap();
    let response = std::io::read_to_string(socket).unwrap();
    (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
}

#[track_caller]
fn get_ok(url: &str, token: &str) -> String {
    let (status, response) = get(url, token);
    assert_eq!(status, 200, "{url}: {response}");
    response
}

/// All that a site says of its first tournament.
fn crawl(site: &str, token: &str) -> String {
    let mut text = get_ok(&format!("{site}api/v1/tournaments"), token);
    for part in PARTS {
        text += &get_ok(&format!("{site}api/v1/tournaments/1/{part}"), token);
    }
    text
}

fn watched(scratch: &Scratch, words: &str) -> String {
    let watch = scratch.start(&format!("watch --no-open {words}"), &[]);
    crawl(&watch.line("http://"), "")
}

/// The names and the unpacked contents of a file, or of all in a folder.
fn unpacked(path: &Path) -> String {
    let mut text = String::new();
    for file in walkdir::WalkDir::new(path).into_iter().map(Result::unwrap) {
        text += &file.file_name().to_string_lossy();
        let Ok(bytes) = std::fs::read(file.path()) else { continue };
        let bytes = match Replay::from_bytes(&bytes) {
            Ok(replay) => replay.to_json().into_bytes(),
            Err(_) => decompress_to_vec_zlib(&bytes).unwrap_or(bytes),
        };
        let contents = String::from_utf8(bytes).unwrap();
        for embedded in contents.split("<script type=\"text/plain\"").skip(1) {
            let packed = BASE64.decode(embedded.split(['>', '<']).nth(1).unwrap()).unwrap();
            text += &String::from_utf8(decompress_to_vec_zlib(&packed).unwrap()).unwrap();
        }
        text += &contents;
    }
    text
}

/// Every marker in the text, and those of the other secrets that it has.
fn found_in(text: &str, secrets: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (at, _) in text.match_indices(MARK) {
        let marker = text[at..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next();
        found.insert(marker.unwrap().to_owned());
    }
    found.extend(secrets.iter().filter(|it| text.contains(**it)).map(|it| it.to_string()));
    found
}

fn set_of(markers: &[&str]) -> BTreeSet<String> {
    markers.iter().map(|marker| marker.to_string()).collect()
}

/// Plays `cup`: a model that whispers, a bot that crashes, an entry that is skipped, a voided game.
fn play_marked_cup(scratch: &Scratch) {
    let provider = StandIn::start(|request| {
        let mut plan = request.plan();
        plan["memo"] = "marked-memo".into();
        plan["say"] = (0..3).map(|seat| json!({ "to": seat, "text": TALK })).collect();
        let mut answer = request.answer(&plan.to_string(), "marked-reasoning");
        answer["model"] = "/marked-weights/model.gguf".into();
        Json(answer).into_response()
    });
    let script = [BotAction::Print("marked-log\n".into(), 1), BotAction::Exit(3)];
    let run = json!(ScriptedBot::new().at(2, script).command() + " marked-argument");
    scratch.write(
        "marked-path/bot.toml",
        format!(
            "run = {run}\nenv = {{ SECRET = 'marked-manifest' }}\n\
             [params]\nmarked-parameter = {{ value = {PARAMETER}, min = 0, max = 1 }}"
        ),
    );
    scratch.write("entries/good/bot.toml", format!("run = \"'{ARBITER}' bot turtle\""));
    scratch.write("entries/broken/bot.toml", "run = 'true'\nmarked-skipped = 1");
    let model = format!(
        "llm:model provider=openai url={}/marked-url instructions=marked-instructions",
        provider.url
    );
    scratch.write(
        "cup.toml",
        format!(
            "seed = {SEED}\nseats = 3\ngames = 2\nbots_dir = 'entries'\nrule = {{ talk = true }}\n\
             [[bot]]\nname = 'm'\nrun = '{model}'\nowner = 'marked-owner@example.org'\n\
             env = {{ LLM_KEY = 'marked-key' }}\n\
             [[bot]]\nname = 'fragile'\nrun = 'marked-path'\nenv = {{ OTHER = 'marked-variable' }}"
        ),
    );
    scratch.run(&format!("tournament cup.toml --out cup --no-sandbox {SHORT_GAMES}"), &[]).ok();
    scratch.run("void cup 2 --reason marked-reason", &[]).ok();
}

/// Whispers to the next seat with a note on each reply, and returns its own seat.
fn play_whispering(mut stream: PlayStream) -> u32 {
    let mut seat = 0;
    loop {
        match stream.update().unwrap().unwrap() {
            Update::Start(start) => seat = start.seat,
            Update::Prompt(prompt) => {
                let to = (seat + 1) % 3;
                let say = vec![
                    pb::Say { to: Some(to), text: format!("{TALK}-{seat}-{to}") },
                    pb::Say { to: None, text: "to everyone".into() },
                ];
                let note = format!("marked-note-{seat}");
                stream.reply(pb::Reply { say, note, ..plain_reply(&prompt) });
            }
            Update::End(_) => return seat,
        }
    }
}

fn check_results_folder() {
    let scratch = Scratch::new();
    play_marked_cup(&scratch);
    let folder = scratch.path("").display().to_string();
    let secrets = [SEED, PARAMETER, &folder, "cup/logs", "cup/replays"];
    let organisers = found_in(&watched(&scratch, "cup"), &secrets);
    for kind in ["instructions", "owner", "memo", "reasoning", "weights", "skipped", "reason"] {
        assert!(organisers.contains(&format!("{MARK}{kind}")), "no {kind} in {organisers:?}");
    }
    for kind in ["log", "argument", "path", "parameter"] {
        assert!(scratch.has_text("cup", &format!("{MARK}{kind}")), "{kind} was not planted");
    }

    for (flag, public) in [("--private-talk", set_of(&[TALK])), ("", set_of(&[]))] {
        let served = watched(&scratch, &format!("cup --public {flag}"));
        assert_eq!(found_in(&served, &secrets), public, "watch {flag}");
        scratch.run(&format!("publish cup --to site {flag}"), &[]).ok();
        assert_eq!(found_in(&unpacked(&scratch.path("site")), &secrets), public, "publish {flag}");
        for file in ["game.html", "game.json", "game.jsonl", "game.replay"] {
            let words = format!("replay export cup/replays/000001.replay --to {file} {flag}");
            scratch.run(&words, &[]).ok();
            assert_eq!(found_in(&unpacked(&scratch.path(file)), &secrets), public, "{words}");
        }
        scratch.run("replay verify game.replay site", &[]).ok();
    }
}

fn check_daemon() {
    let mut daemon = Daemon::start("--no-ladder");
    let list = "team,owner,Email,Student number\n\
                ann,marked-ann,marked-mail@example.org,marked-1\n\
                bob,marked-bob,marked-mail@example.com,marked-2\n";
    daemon.scratch.write("class.csv", list);
    daemon.admin("import class.csv").ok();
    let tokens = [
        daemon.admin("token ann").ok().trim().to_owned(),
        daemon.admin("token bob").ok().trim().to_owned(),
        daemon.add("marked-hidden --owner marked-owner"),
    ];
    let versions = ["1", "1", "marked-version"];
    let streams = [0, 1, 2].map(|at| daemon.join(&tokens[at], versions[at]).unwrap().0);
    let file = format!(
        "bots = ['ann=remote', 'bob=remote', 'marked-hidden=remote']\ngames = 1\nseats = 3\n\
         seed = {SEED}\ntime = '200+1'\nrule = {{ setup = 'auto', round_limit = 3, talk = true }}"
    );
    daemon.scratch.write("cup.toml", file);
    daemon.admin("create cup.toml").ok();
    let players = streams.map(|stream| std::thread::spawn(move || play_whispering(stream)));
    let seats = players.map(|player| player.join().unwrap());
    daemon.await_finish("cup");
    daemon.admin("hide marked-hidden").ok();

    let admin_token = daemon.scratch.read("arbiter-data/admin-token");
    let secrets = [SEED, "arbiter-data", admin_token.trim(), &tokens[0], &tokens[1], &tokens[2]];
    let site = format!("http://{}/", daemon.address);
    daemon.scratch.run("publish arbiter-data --to site", &[]).ok();
    for public in [
        crawl(&site, "") + &get_ok(&format!("{site}metrics"), ""),
        crawl(&site, &tokens[0]),
        watched(&daemon.scratch, "arbiter-data --public"),
        unpacked(&daemon.scratch.path("site")),
    ] {
        assert_contains(&public, "to everyone");
        assert_eq!(found_in(&public, &secrets), set_of(&[]));
    }

    for (token, seat) in tokens.iter().zip(seats).take(2) {
        let own = BTreeSet::from([
            format!("marked-note-{seat}"),
            format!("{TALK}-{seat}-{}", (seat + 1) % 3),
            format!("{TALK}-{}-{seat}", (seat + 2) % 3),
        ]);
        let mut page = get_ok(&format!("{site}api/v1/me"), token);
        for path in ["", "/1", "/1?seat=0", "/1?seat=1", "/1?seat=2"] {
            page += &get_ok(&format!("{site}api/v1/me/tournaments/cup/games{path}"), token);
        }
        assert_eq!(found_in(&page, &secrets), own);
        daemon.mine(token, "replay 1 --tournament cup").ok();
        let listed = daemon.mine(token, "games --json --tournament cup").ok();
        let fetched = listed + &unpacked(&daemon.scratch.path("1.replay"));
        assert_eq!(found_in(&fetched, &secrets), own);
    }

    daemon.stop(Signal::TERM);
    daemon.serve("--no-ladder --private-talk");
    let all_talk = set_of(&["marked-talk-0-1", "marked-talk-1-2", "marked-talk-2-0"]);
    assert_eq!(found_in(&crawl(&site, ""), &secrets), all_talk);
}

#[test]
fn nothing_private_is_in_any_public_byte() {
    check_results_folder();
    check_daemon();
}

#[test]
fn a_challenge_is_seen_only_by_its_teams_and_the_organiser() {
    let daemon = Daemon::start(&format!("--seats 2 {SHORT_LADDER_GAMES}"));
    let [ann, rival] = ["ann", "rival"].map(|name| daemon.add(name));
    let bot = daemon.bot(&ann);
    daemon.await_games("ladder", 1);
    daemon.mine(&ann, "challenge house:turtle --games 1").ok();
    drop(bot);
    let admin_token = daemon.scratch.read("arbiter-data/admin-token");
    let site = format!("http://{}/", daemon.address);
    let watch = daemon.scratch.start("watch arbiter-data --public --no-open", &[]);
    let watched = watch.line("http://");
    for (site, token, expected) in [
        (&site, "", 404),
        (&site, "0123", 404),
        (&site, &rival, 404),
        (&watched, "", 404),
        (&site, &ann, 200),
        (&site, admin_token.trim(), 200),
    ] {
        for part in PARTS.into_iter().chain(["live"]) {
            let (status, _) = get(&format!("{site}api/v1/tournaments/2/{part}"), token);
            assert_eq!(status, expected, "{site} {part} with {token:?}");
        }
        assert!(!get_ok(&format!("{site}api/v1/tournaments"), token).contains("challenge"));
    }
}

#[test]
fn watching_one_tournament_in_public_shows_no_other() {
    let daemon = Daemon::start("--no-ladder");
    for name in ["rehearsal", "final"] {
        daemon.create(name, "bots = ['house:turtle', 'house:raider']\ngames = 1").ok();
    }
    let watch =
        daemon.scratch.start("watch arbiter-data --public --no-open --tournament final", &[]);
    let api = watch.line("http://").replace("#/t/2", "api/v1/tournaments");
    assert!(!get_ok(&api, "").contains("rehearsal"));
    assert_eq!([1, 2].map(|id| get(&format!("{api}/{id}/standings"), "").0), [404, 200]);
}

#[test]
fn watch_opens_only_by_its_link_and_the_browsers_link_works_once() {
    let scratch = Scratch::new();
    scratch.run(&format!("play house:turtle house:raider --out cup {SHORT_GAMES}"), &[]).ok();
    scratch.write("browser", "#!/bin/sh\necho \"$1\" > opened");
    std::fs::set_permissions(scratch.path("browser"), Permissions::from_mode(0o700)).unwrap();
    for (watched, api) in
        [("cup", "tournaments/1/games/1"), ("cup/replays/000001.replay", "replay")]
    {
        scratch.write("opened", "");
        let mut command = scratch.command("watch", &[watched]);
        let watch = Background::start(command.env("BROWSER", scratch.path("browser")));
        let link = watch.line("http://");
        let (origin, token) = link.trim_end_matches('/').rsplit_once('/').unwrap();
        for path in ["", "page/main.js", &format!("api/v1/{api}")] {
            get_ok(&format!("{link}{path}"), "");
            for wrong in [String::new(), format!("{}/", &token[1..]), format!("{token}0/")] {
                assert_eq!(get(&format!("{origin}/{wrong}{path}"), "").0, 401, "{wrong}{path}");
            }
        }
        wait_until("the browser is started", || scratch.read("opened").ends_with('\n'));
        let opened = scratch.read("opened");
        assert!(!opened.contains(token));
        assert_contains(&get(opened.trim(), "").1, &format!("location: /{token}/"));
        assert_eq!(get(opened.trim(), "").0, 401);
    }
}

#[test]
fn results_are_private_whatever_the_umask_and_the_folder_were() {
    let scratch = Scratch::new();
    let is_open = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o077 != 0;
    scratch.write("project/README", "");
    std::fs::create_dir(scratch.path("empty")).unwrap();
    for folder in ["project", "empty"] {
        std::fs::set_permissions(scratch.path(folder), Permissions::from_mode(0o755)).unwrap();
    }
    for (flag, folder) in [
        ("", "results"),
        ("--out new", "new"),
        ("--out empty", "empty"),
        ("--out project", "project"),
    ] {
        let words = format!("play house:turtle \"'$0' bot raider\" {SHORT_GAMES} {flag}");
        Background::start(&mut scratch.command_with_limit("umask 0", ARBITER, &words))
            .finish()
            .ok();
        assert_eq!(is_open(&scratch.path(folder)), folder == "project", "{folder}");
        let files = walkdir::WalkDir::new(scratch.path(folder)).min_depth(1);
        for file in files.into_iter().map(Result::unwrap) {
            assert!(file.file_name() == "README" || !is_open(file.path()), "{file:?}");
        }
    }

    // As an earlier release left it.
    for path in ["new", "new/results.db"] {
        std::fs::set_permissions(scratch.path(path), Permissions::from_mode(0o755)).unwrap();
    }
    let bot = process_bot("raider");
    scratch.run(&format!("play house:turtle {SHORT_GAMES} --out new"), &[&bot]);
    assert!(!is_open(&scratch.path("new")));
}
