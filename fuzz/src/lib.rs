//! What the targets call: each decoder, and then whatever trusts it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use prost::Message;

use arbiter_risk::referee::{Entrant, GameKey, Prompt, Referee};
use arbiter_risk::replay::{Replay, ReplayWriter};
use arbiter_risk::risk::{Attack, Game, Legal, Map, Mode, Rules, Seat};
use arbiter_risk::wire::pb::play_request::Kind as Request;
use arbiter_risk::wire::pb::play_response::Kind as Response;
use arbiter_risk::wire::{Decoded, pb, read_prompt, read_request, read_usual_replies};

const KEY: GameKey = GameKey([7; 32]);

/// A short game with every kind of prompt, and a writer for its replay.
fn new_game() -> (Referee, ReplayWriter) {
    let mut rules = Rules::new(Mode::Mission);
    for (key, value) in [("setup", "deal"), ("round_limit", "5")] {
        rules.set(key, value).expect("the option is sound");
    }
    let game = Arc::new(Game::new(Map::classic(), rules, 3).expect("the game is sound"));
    let mut entrant = Entrant::new("bot");
    entrant.chooses_defence = true;
    let lineup = vec![entrant; 3];
    let (referee, opening) = Referee::new(game.clone(), KEY, lineup.clone(), None);
    (referee, ReplayWriter::new(1, &game, None, KEY, &lineup, &opening))
}

/// Takes a `PlayRequest` as the arbiter does, and gives its replies to a referee in turn. The direct
/// reader must agree with the generated code.
pub fn request(bytes: &[u8]) {
    let direct = read_usual_replies(bytes, |game, decision, order| (game, decision, order.into()));
    let Ok(pb::PlayRequest { kind: Some(Request::Replies(list)) }) = read_request(bytes) else {
        return assert_eq!(direct, None);
    };
    let replies = list.replies.into_iter().map(|it| (it.game_id, it.decision_id, it.read()));
    let replies = Vec::from_iter(replies);
    assert!(direct.is_none_or(|direct| direct == replies));
    let (mut referee, _) = new_game();
    replies.into_iter().for_each(|(_, _, reply)| referee.answer(reply, Duration::ZERO));
}

/// Takes a `Prompt` as the client library does, which must be as the generated code would.
pub fn prompt(bytes: &[u8]) {
    static GAME: LazyLock<Arc<Game>> =
        LazyLock::new(|| new_game().0.table().state().game().clone());
    let mut direct = Prompt::blank(GAME.clone(), Seat(0));
    let direct = read_prompt(bytes, &GAME, &mut direct).ok().map(|()| direct);
    assert_eq!(direct, pb::Prompt::decode(bytes).ok().and_then(|prompt| prompt.read(&GAME).ok()));
}

/// Takes a `PlayResponse` as the client library does.
pub fn response(bytes: &[u8]) {
    if let Ok(pb::PlayResponse { kind: Some(Response::Updates(updates)) }) = Message::decode(bytes)
    {
        let _ = read_updates(updates);
    }
}

fn read_updates(updates: pb::Updates) -> Decoded<()> {
    let mut games = HashMap::new();
    for start in updates.starts {
        games.insert(start.game_id, start.read()?.game);
    }
    for prompt in updates.prompts {
        if let Some(game) = games.get(&prompt.game_id) {
            let bytes = prompt.encode_to_vec();
            let mut direct = Prompt::blank(game.clone(), Seat(0));
            let prompt = prompt.read(game);
            assert_eq!(read_prompt(&bytes, game, &mut direct).map(|()| direct), prompt);
            let prompt = prompt?;
            let _ = (prompt.legal.plainest(), Legal::of(&prompt.view));
        }
    }
    for end in updates.ends {
        games.get(&end.game_id).map(|game| end.read(game)).transpose()?;
    }
    Ok(())
}

/// Reads and verifies a replay, given without its compression, whose checksum would stop a fuzzer.
pub fn replay(bytes: &[u8]) {
    let packed = zstd::bulk::compress(bytes, -1).expect("compressing into memory cannot fail");
    let _ = Replay::from_bytes(bytes);
    if let Ok(replay) = Replay::from_bytes(&packed) {
        let _ = replay.verify();
        Replay::from_bytes(&replay.to_bytes()).expect("what is written can be read");
    }
}

/// Writes a sound input for `target` into its folder in `corpus`, to start from.
pub fn seed(corpus: &str, target: &str) {
    let (mut referee, mut writer) = new_game();
    let mut replies = Vec::new();
    let mut updates = pb::Updates::default();
    while let Some(prompt) = referee.prompt() {
        let attack = prompt.legal.attacks.first().filter(|_| prompt.decision_id % 3 != 0);
        let attack = attack.map(|attack| Attack::down_to(attack.source, attack.target, 1).into());
        let reply: arbiter_risk::referee::Reply =
            attack.unwrap_or_else(|| prompt.legal.plainest().into());
        replies.push(pb::Reply::write(0, prompt.decision_id, reply.clone()));
        if replies.len() % 20 == 1 {
            updates.starts =
                vec![pb::GameStart::write(0, &referee.table().start(prompt.view.seat))];
            updates.prompts.push(pb::Prompt::write(0, prompt));
        }
        referee.answer(reply, Duration::ZERO);
        referee.take_steps().for_each(|step| writer.push(&step));
    }
    updates.ends.push(pb::GameEnd::write(0, &referee.table().end(Seat(0))));
    let result = referee.table().result().expect("the game is over");
    let sample = match target {
        "request" => pb::PlayRequest { kind: Some(Request::Replies(pb::Replies { replies })) }
            .encode_to_vec(),
        "prompt" => updates.prompts[2].encode_to_vec(),
        "response" => pb::PlayResponse { kind: Some(Response::Updates(updates)) }.encode_to_vec(),
        _ => {
            let file = writer.finish(&result, &[]).expect("the game is short");
            zstd::decode_all(&file[..]).expect("it was just written")
        }
    };
    let folder = std::path::Path::new(corpus).join(target);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join("sound"), sample))
        .expect("the corpus can be written");
}
