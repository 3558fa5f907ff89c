//! A bot that misbehaves to order. Its process is this test binary, running [`process`].
//!
//! `Rogue::new().at(3, [Act::Exit(7)]).bot("quitter")` answers three prompts and then exits.

use std::io::Write;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::protocol::{Update, Wire, deploy, plain_reply, reply_with};
use super::{PATIENCE, pb};

/// Starts the argument that holds the script. To the test harness it is a name that matches nothing.
const SCRIPT: &str = "script:";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Act {
    /// For this many milliseconds.
    Sleep(u64),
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
pub struct Rogue {
    max_games: u32,
    before_hello: Vec<Act>,
    /// With the first and last prompt of the process, from 0, at which they are done.
    acts: Vec<(u32, u32, Vec<Act>)>,
}

impl Rogue {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn max_games(self, max_games: u32) -> Self {
        Self { max_games, ..self }
    }

    pub fn before_hello(self, acts: impl Into<Vec<Act>>) -> Self {
        Self { before_hello: acts.into(), ..self }
    }

    /// Acts when the process has had this many prompts before.
    pub fn at(mut self, prompt: u32, acts: impl Into<Vec<Act>>) -> Self {
        self.acts.push((prompt, prompt, acts.into()));
        self
    }

    /// Acts at that prompt and at every later one.
    pub fn from(mut self, prompt: u32, acts: impl Into<Vec<Act>>) -> Self {
        self.acts.push((prompt, u32::MAX, acts.into()));
        self
    }

    /// The command that runs it.
    pub fn command(&self) -> String {
        let binary = std::env::current_exe().unwrap();
        let script = format!("{SCRIPT}{}", serde_json::to_string(self).unwrap());
        let test = "support::rogue::process";
        let words = ["--ignored", "--no-capture", "--quiet", "--exact", test, &script];
        shell_words::join([binary.to_str().unwrap()].into_iter().chain(words))
    }

    /// As a `BOT` of the command line.
    pub fn bot(&self, name: &str) -> String {
        format!("{name}={}", self.command())
    }

    fn play(&self) {
        self.before_hello.iter().for_each(act_alone);
        let variable = |name| std::env::var(name).unwrap();
        let (address, token) = (variable("ARBITER_ADDRESS"), variable("ARBITER_TOKEN"));
        let Ok((mut wire, _)) = Wire::join(&address, &token, self.max_games) else { return };
        let mut count = 0;
        while let Ok(Some(update)) = wire.update() {
            let Update::Prompt(prompt) = update else { continue };
            let mut reply = plain_reply(&prompt);
            let due = self.acts.iter().filter(|(first, last, _)| (*first..=*last).contains(&count));
            for act in due.flat_map(|(_, _, acts)| acts) {
                match act {
                    Act::Answer => drop(wire.reply(reply.clone())),
                    Act::Illegal => reply = reply_with(&prompt, deploy(u32::MAX, &[1])),
                    Act::Note(bytes) => reply.note = "n".repeat(*bytes),
                    Act::Leave => drop(wire.send(pb::play_request::Kind::Leave(pb::Leave {}))),
                    Act::Garbage => drop(wire.send_bytes(vec![0xff; 64])),
                    Act::Flood => while wire.reply(pb::Reply { game_id: !0, ..reply.clone() }) {},
                    other => act_alone(other),
                }
            }
            wire.reply(reply);
            count += 1;
        }
    }
}

fn act_alone(act: &Act) {
    match act {
        Act::Sleep(milliseconds) => std::thread::sleep(Duration::from_millis(*milliseconds)),
        Act::Exit(status) => std::process::exit(*status),
        // Longer than any test waits, and yet not for ever if one fails.
        Act::Hang => std::thread::sleep(3 * PATIENCE),
        Act::Print(text, times) => {
            std::io::stderr().write_all(text.repeat(*times).as_bytes()).unwrap();
        }
        Act::Shell(line) => {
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
    if let Some(script) =
        std::env::args().find_map(|word| Some(word.strip_prefix(SCRIPT)?.to_owned()))
    {
        serde_json::from_str::<Rogue>(&script).unwrap().play();
        std::process::exit(0);
    }
}
