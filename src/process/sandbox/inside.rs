//! The hidden command that runs first in a sandbox. It starts the bot, and relays what the bot
//! sends to a loopback port to the arbiter's socket, since not every gRPC library can dial one.
//!
//! It filters its own system calls before it starts the bot, and so has no more rights than that.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, UnixStream};

use super::rlimits::Rlimits;
use crate::process::shim;

/// Where the relay leads.
pub(super) const SOCKET: &str = "/run/arbiter.sock";
pub(super) const FRAMES_SOCKET: &str = "/run/arbiter-frames.sock";
/// The variable that holds the [`BotCommand`]. Arguments would show them to the machine's other users.
pub(super) const COMMAND_VARIABLE: &str = "ARBITER_BOT_COMMAND";
const CANNOT_RUN: u8 = 127;

#[derive(Deserialize, Serialize)]
pub(super) struct BotCommand {
    pub words: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub socket: SocketUse,
    pub limits: Rlimits,
    /// Whether to say when the command is about to run, as the shim does outside a sandbox.
    pub announces: bool,
}

/// What is at the other end of the sandbox's socket.
#[derive(Deserialize, Serialize)]
pub(super) enum SocketUse {
    Nothing,
    Arbiter { token: String },
    Proxy,
}

impl SocketUse {
    /// What tells the command to dial `relay`.
    fn variables(self, relay: SocketAddr) -> Vec<(&'static str, String)> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Arbiter { token } => {
                vec![
                    ("ARBITER_ADDRESS", relay.to_string()),
                    ("ARBITER_TOKEN", token),
                    ("ARBITER_SANDBOX", "1".into()),
                    ("ARBITER_SOCKET", FRAMES_SOCKET.into()),
                ]
            }
            Self::Proxy => {
                let (host, port) = (relay.ip(), relay.port());
                // Java reads none of the usual variables.
                let java = format!(
                    "-Dhttps.proxyHost={host} -Dhttps.proxyPort={port} -Daether.connector.http.useSystemProperties=true"
                );
                let url = format!("http://{relay}");
                vec![
                    ("https_proxy", url.clone()),
                    ("HTTPS_PROXY", url),
                    ("no_proxy", String::new()),
                    ("NO_PROXY", String::new()),
                    ("JAVA_TOOL_OPTIONS", java),
                ]
            }
        }
    }
}

/// Exits as the bot did: with 128 + N if signal N killed it.
pub(crate) fn run() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(run_bot())) {
        Ok(status) => {
            (status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8).into()
        }
        Err(error) => {
            eprintln!("{error:#}");
            CANNOT_RUN.into()
        }
    }
}

async fn run_bot() -> Result<ExitStatus> {
    #[cfg(target_os = "linux")]
    super::syscalls::restrict().context("cannot filter system calls")?;
    let bot_command =
        std::env::var(COMMAND_VARIABLE).context("this command is the arbiter's own")?;
    let mut bot: BotCommand = serde_json::from_str(&bot_command)?;
    let socket = std::mem::replace(&mut bot.socket, SocketUse::Nothing);
    if matches!(socket, SocketUse::Nothing) {
        return become_bot(bot);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    for (name, value) in socket.variables(listener.local_addr()?) {
        bot.env.insert(name.into(), value);
    }
    tokio::spawn(relay(listener));
    // The relay must not be under the bot's limits, so a child sets them and becomes the bot.
    let mut child = tokio::process::Command::new("/proc/self/exe");
    child.arg("inside").env(COMMAND_VARIABLE, serde_json::to_string(&bot)?);
    Ok(child.status().await?)
}

/// Returns only if that fails.
fn become_bot(bot: BotCommand) -> Result<ExitStatus> {
    let (program, arguments) = bot.words.split_first().context("the command is empty")?;
    let mut command = std::process::Command::new(program);
    command.args(arguments).env_clear().envs(bot.env);
    bot.limits.apply().context("cannot set the limits")?;
    if bot.announces {
        shim::announce_start();
    }
    Err(command.exec()).with_context(|| {
        format!("cannot run {program} in the sandbox (--sandbox-read shows it more paths)")
    })
}

async fn relay(listener: TcpListener) {
    while let Ok((mut bot, _)) = listener.accept().await {
        tokio::spawn(async move {
            bot.set_nodelay(true)?;
            let mut arbiter = UnixStream::connect(SOCKET).await?;
            tokio::io::copy_bidirectional_with_sizes(&mut bot, &mut arbiter, 64 << 10, 64 << 10)
                .await
        });
    }
}
