//! Running strangers' code under bubblewrap, within limits.
//!
//! A bot's process is the end of a chain: the shim, which joins the bot's cgroups; bubblewrap; and
//! [`inside`], which relays loopback TCP to a Unix socket. Nothing that a bot's author wrote is an
//! argument or a variable of any of the three, or decides what is mounted.

mod build;
mod cgroup;
pub(crate) mod inside;
mod layout;
mod proxy;
mod rlimits;
#[cfg(target_os = "linux")]
mod syscalls;
mod system;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use cgroup::Group;
pub(crate) use cgroup::{join, unenforced};
use inside::SocketUse;
pub(crate) use layout::Secrets;
use layout::{Layout, Mount};
use rlimits::Rlimits;
use system::System;

use super::socket::{BotSocket, PlaySenders};
use super::{RuntimeDir, arbiter_program};
use crate::spec::{BotSettings, Limits, Policy, Settings};

const HOW_TO_INSTALL: &str = "the sandbox needs Linux and bubblewrap 0.8 or later \
    (`apt install bubblewrap`, or `dnf install bubblewrap`)";
const HOW_TO_ALLOW: &str = "(on Ubuntu 24.04, give bwrap an AppArmor profile with `userns,`; in \
    Docker, set `seccomp`, `apparmor` and `systempaths` to `unconfined` with --security-opt)";
const HOW_TO_DO_WITHOUT: &str = "other people's bots run only in a sandbox, unless you give \
    --no-sandbox, which lets them do whatever you can";
const TRIAL_TIMEOUT: Duration = Duration::from_secs(120);
/// A bot needs one.
const MAX_BOT_CONNECTIONS: usize = 3;
const SCRATCH: &str = "/tmp";
const ISOLATION: &str = "--unshare-all --unshare-user --disable-userns --uid 1000 --gid 1000 \
    --hostname sandbox --cap-drop ALL --new-session --die-with-parent";

/// A command to confine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job<'a> {
    pub words: &'a [String],
    pub folder: &'a Path,
    /// Whether it may read all of `folder`, or only what its words name.
    pub owns_folder: bool,
    pub env: &'a BTreeMap<String, String>,
}

impl crate::spec::Command {
    pub(crate) fn job(&self) -> Job<'_> {
        let Self { words, folder, owns_folder, env, .. } = self;
        Job { words, folder, owns_folder: *owns_folder, env }
    }
}

/// What the sandboxes of one tournament have in common.
#[derive(Debug)]
pub(crate) struct Sandbox {
    policy: Policy,
    secrets: Secrets,
    system: System,
    bubblewrap: PathBuf,
    arbiter: PathBuf,
    /// No sandbox can see it.
    pub runtime_dir: Arc<RuntimeDir>,
}

/// What one confined process holds outside its sandbox. Dropping it waits for the process's end.
#[derive(Debug)]
pub(crate) struct SandboxGuard {
    /// How many cores it may keep busy.
    pub cpus: f64,
    group: Group,
    _sockets: [BotSocket; 2],
}

impl SandboxGuard {
    /// Says so if the kernel has killed something in the sandbox for its memory.
    pub(crate) fn memory_kill(&self) -> Option<String> {
        self.group.memory_kill()
    }
}

impl Sandbox {
    /// What to build and run a run's bots in, or `None` if they are not sandboxed. `results` is
    /// a folder to hide besides those that the organiser named.
    pub(crate) fn for_bots(settings: &Settings, results: Option<&Path>) -> Result<Option<Self>> {
        let Some(policy) = &settings.launching.sandbox else { return Ok(None) };
        let mut secrets = Secrets::default();
        if let Some(folder) = results {
            secrets.hide(folder);
        }
        for bot in &settings.bots {
            let Some(command) = bot.command(Path::new("")) else { continue };
            // A command may name the files of an entry, which must still have them.
            if command.owns_folder || !bot.is_entry {
                secrets.hide_from_other_bots(command.job());
            }
        }
        let has_entries = settings.bots.iter().any(|bot| bot.is_entry);
        match Self::open(policy, secrets) {
            Err(error) if has_entries => Err(error.context(HOW_TO_DO_WITHOUT)),
            opened => opened.map(Some),
        }
    }

    pub(crate) fn covers(&self, bot: &BotSettings) -> bool {
        self.policy.covers(bot)
    }

    /// Fails unless a trial sandbox works.
    pub(crate) fn open(policy: &Policy, mut secrets: Secrets) -> Result<Self> {
        let bubblewrap = which::which("bwrap")
            .map_err(|_| anyhow!("{HOW_TO_INSTALL}, and there is no `bwrap` on the PATH"))?;
        let runtime_dir =
            RuntimeDir::new().context("cannot make a temporary folder for sandboxes")?;
        secrets.private.extend(policy.hidden.iter().cloned());
        secrets.private.push(runtime_dir.path().to_owned());
        let sandbox = Self {
            system: System::find(&policy.readable)?,
            policy: policy.clone(),
            secrets: secrets.resolved(),
            bubblewrap,
            arbiter: arbiter_program()?.to_owned(),
            runtime_dir: Arc::new(runtime_dir),
        };
        sandbox.trial_launch().with_context(|| {
            format!("{HOW_TO_INSTALL}, with user namespaces allowed {HOW_TO_ALLOW}, and a trial of it failed")
        })?;
        static WARNED: Once = Once::new();
        WARNED.call_once(warn_of_weaknesses);
        Ok(sandbox)
    }

    fn trial_launch(&self) -> Result<()> {
        let words = [self.arbiter.to_string_lossy().into(), "--version".into()];
        let job =
            Job { words: &words, folder: Path::new("/"), owns_folder: false, env: &[].into() };
        let layout = self.layout(job, Limits::DEFAULT);
        let deadline = Instant::now() + TRIAL_TIMEOUT;
        let overrun = || (Instant::now() > deadline).then(|| "it did not end".into());
        self.run(job, &layout, Limits::DEFAULT, SocketUse::Nothing, overrun)?
            .into_result(&mut String::new())
    }

    /// Completes `shim`, which is `arbiter shim` so far, so that it runs a bot in a new sandbox.
    pub(crate) fn confine(
        &self,
        shim: &mut Command,
        job: Job,
        token: &str,
        senders: &PlaySenders,
    ) -> io::Result<SandboxGuard> {
        let open = |sender, limit| BotSocket::open(self.runtime_dir.new_socket(), sender, limit);
        let grpc = open(&senders.grpc, MAX_BOT_CONNECTIONS)?;
        let frames = open(&senders.frames, 1)?;
        let mut layout = self.layout(job, self.policy.limits);
        layout.shared.push(Mount::at(grpc.path(), inside::SOCKET));
        layout.shared.push(Mount::at(frames.path(), inside::FRAMES_SOCKET));
        let group = self.wrap(
            shim,
            job,
            &layout,
            self.policy.limits,
            SocketUse::Arbiter { token: token.into() },
        )?;
        Ok(SandboxGuard { cpus: self.policy.limits.cpus, group, _sockets: [grpc, frames] })
    }

    fn layout(&self, job: Job, limits: Limits) -> Layout {
        let mut own = job.mounts();
        own.push(Mount::at(&self.arbiter, &self.arbiter));
        let accounts = self.runtime_dir.accounts().map(|(file, place)| Mount::at(file, place));
        Layout {
            own,
            shared: self.system.mounts.iter().cloned().chain(accounts).collect(),
            links: self.system.links.clone(),
            folder: job.folder.to_owned(),
            is_writable: false,
            has_network: false,
            scratch_mib: limits.scratch,
        }
    }

    fn wrap(
        &self,
        shim: &mut Command,
        job: Job,
        layout: &Layout,
        limits: Limits,
        socket: SocketUse,
    ) -> io::Result<Group> {
        let rlimits = Rlimits::standing_in_for(limits);
        let mut env = self.system.env.clone();
        env.extend(rlimits.variables(limits));
        if layout.has_network || matches!(socket, SocketUse::Proxy) {
            env.extend(system::network_env());
        }
        env.extend(job.env.clone());
        let announces = matches!(socket, SocketUse::Arbiter { .. });
        let bot_command =
            inside::BotCommand { words: job.words.into(), env, socket, limits: rlimits, announces };
        shim.env_clear()
            .env(inside::COMMAND_VARIABLE, serde_json::to_string(&bot_command)?)
            .current_dir("/");

        let group = Group::new(limits)?;
        shim.arg("--sandboxed");
        for folder in group.folders() {
            shim.arg("--join").arg(folder);
        }
        shim.arg("--").arg(&self.bubblewrap).args(ISOLATION.split_whitespace());
        shim.args(layout.has_network.then_some("--share-net"));
        shim.args(layout.arguments(&self.secrets)?).arg("--").arg(&self.arbiter).arg("inside");
        Ok(group)
    }
}

fn warn_of_weaknesses() {
    let unenforced = unenforced();
    if !unenforced.is_empty() {
        tracing::warn!(
            "the sandbox cannot limit bots' {} with cgroups here, so each process gets only the \
             limits that it can set for itself, and none on CPU. For all of them, start the arbiter \
             under `systemd-run --user --scope -p Delegate=yes`",
            unenforced.join(", ")
        );
    }
    if rustix::process::geteuid().is_root() {
        tracing::warn!(
            "the arbiter runs as root, so bots own the files and devices that they can see; \
             an ordinary account is safer"
        );
    }
}
