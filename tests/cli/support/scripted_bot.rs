//! A bot that misbehaves as a script says. Its process is this test binary, running [`process`].
//!
//! `ScriptedBot::new().at(3, [BotAction::Exit(7)])` answers three prompts and then exits.

use std::io::Write;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::protocol::{PlayStream, Update, deploy, plain_reply, reply_with};
use super::{TIMEOUT, pb};

/// Marks the argument that holds the script. The test harness takes that argument for the name of a
/// test, and finds none.
const SCRIPT_PREFIX: &str = "script:";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum BotAction {
    /// For this many milliseconds.
    Sleep(u64),
    /// Keeps a core busy for this many milliseconds of its time.
    Work(u64),
    /// Starts this many threads that spin for ever.
    Spin(usize),
    Exit(i32),
    /// Neither reads nor exits, and keeps its stream open.
    Hang,
    /// Prints this text this many times on standard error.
    Print(String, usize),
    /// Runs a line of shell, and exits if that fails.
    Shell(String),
    /// Sends the legal answer now, as well as afterwards.
    Answer,
    /// Answers with an illegal order instead.
    Illegal,
    /// Sends a legal answer with a note of this many bytes.
    Note(usize),
    /// Asks for no more games.
    Leave,
    /// Sends a message that is not protobuf.
    Garbage,
    /// Sends answers to a game that does not exist, for as long as it can.
    Flood,
}

/// A script. Apart from what it says, the bot plays legally and never attacks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScriptedBot {
    max_games: u32,
    side_by_side: bool,
    before_hello: Vec<BotAction>,
    /// What to do at which prompts. The process counts its prompts from 0, over all its games.
    actions: Vec<(RangeInclusive<u32>, Vec<BotAction>)>,
}

impl ScriptedBot {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn max_games(self, max_games: u32) -> Self {
        Self { max_games, ..self }
    }

    /// Answers each prompt on a thread of its own. Its actions then cannot change the reply.
    pub fn side_by_side(self) -> Self {
        Self { side_by_side: true, ..self }
    }

    pub fn before_hello(self, actions: impl Into<Vec<BotAction>>) -> Self {
        Self { before_hello: actions.into(), ..self }
    }

    /// Performs the actions at this prompt.
    pub fn at(mut self, prompt: u32, actions: impl Into<Vec<BotAction>>) -> Self {
        self.actions.push((prompt..=prompt, actions.into()));
        self
    }

    /// Performs the actions at this prompt and at every later one.
    pub fn from(mut self, prompt: u32, actions: impl Into<Vec<BotAction>>) -> Self {
        self.actions.push((prompt..=u32::MAX, actions.into()));
        self
    }

    /// The command that runs it.
    pub fn command(&self) -> String {
        let binary = std::env::current_exe().unwrap();
        let script = format!("{SCRIPT_PREFIX}{}", serde_json::to_string(self).unwrap());
        let test = "support::scripted_bot::process";
        let words = ["--ignored", "--no-capture", "--quiet", "--exact", test, &script];
        shell_words::join([binary.to_str().unwrap()].into_iter().chain(words))
    }

    /// As a `BOT` of the command line.
    pub fn bot(&self, name: &str) -> String {
        format!("{name}={}", self.command())
    }

    fn play(&self) {
        self.before_hello.iter().for_each(perform_without_prompt);
        let variable = |name| std::env::var(name).unwrap();
        let address = variable("ARBITER_ADDRESS");
        let token = variable("ARBITER_TOKEN");
        let Ok((mut stream, _)) = PlayStream::join(&address, &token, self.max_games) else {
            return;
        };
        let mut count = 0;
        while let Ok(Some(update)) = stream.update() {
            let Update::Prompt(prompt) = update else { continue };
            let mut reply = plain_reply(&prompt);
            let due = self.actions.iter().filter(|(prompts, _)| prompts.contains(&count));
            let actions: Vec<BotAction> = due.flat_map(|(_, actions)| actions.clone()).collect();
            count += 1;
            if self.side_by_side {
                stream.reply_after(move || actions.iter().for_each(perform_without_prompt), reply);
                continue;
            }
            for action in &actions {
                match action {
                    BotAction::Answer => _ = stream.reply(reply.clone()),
                    BotAction::Illegal => reply = reply_with(&prompt, deploy(u32::MAX, &[1])),
                    BotAction::Note(bytes) => reply.note = "n".repeat(*bytes),
                    BotAction::Leave => {
                        stream.send(pb::play_request::Kind::Leave(pb::Leave {}));
                    }
                    BotAction::Garbage => _ = stream.send_bytes(vec![0xff; 64]),
                    BotAction::Flood => {
                        while stream.reply(pb::Reply { game_id: !0, ..reply.clone() }) {}
                    }
                    other => perform_without_prompt(other),
                }
            }
            stream.reply(reply);
        }
    }
}

fn time_on_a_core() -> Duration {
    let times = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(times.split(' ').next().unwrap().parse().unwrap())
}

fn perform_without_prompt(action: &BotAction) {
    match action {
        BotAction::Sleep(milliseconds) => std::thread::sleep(Duration::from_millis(*milliseconds)),
        BotAction::Work(milliseconds) => {
            let until = time_on_a_core() + Duration::from_millis(*milliseconds);
            while time_on_a_core() < until {}
        }
        BotAction::Spin(threads) => {
            for _ in 0..*threads {
                std::thread::spawn(|| {
                    loop {
                        std::hint::spin_loop();
                    }
                });
            }
        }
        BotAction::Exit(status) => std::process::exit(*status),
        // Longer than any test waits, but finite, so that a failed test leaves no process.
        BotAction::Hang => std::thread::sleep(3 * TIMEOUT),
        BotAction::Print(text, times) => {
            std::io::stderr().write_all(text.repeat(*times).as_bytes()).unwrap();
        }
        BotAction::Shell(line) => {
            let status = std::process::Command::new("sh").args(["-c", line]).status().unwrap();
            if !status.success() {
                std::process::exit(status.code().unwrap_or(1));
            }
        }
        other => panic!("{other:?} needs a prompt"),
    }
}

#[test]
#[ignore = "not a test: the process of a scripted bot"]
fn process() {
    let script = std::env::args().find_map(|arg| arg.strip_prefix(SCRIPT_PREFIX).map(String::from));
    if let Some(script) = script {
        serde_json::from_str::<ScriptedBot>(&script).unwrap().play();
        std::process::exit(0);
    }
}
