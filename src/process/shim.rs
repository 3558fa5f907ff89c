//! The hidden command that stands between the arbiter and a bot's process, so that the bot and
//! all its descendants die with the arbiter, however that dies.
//!
//! The arbiter holds the other end of the shim's standard input and never closes it. The shim
//! leads a process group, and on Linux adopts the descendants that leave it.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, getppid, kill_current_process_group, kill_process, wait,
};

use crate::spec::{Program, Scope, Snapshot, Writer};

/// Printed just before a bot's own code runs. Whatever fails before it is the machine's fault.
pub(crate) const START_MARK: &[u8] = b"\0arbiter: starting\0";
pub(crate) const EXHAUSTED: &str =
    "the limit on processes (`ulimit -u`), open files (`ulimit -n`) or memory is reached";
const CANNOT_RUN: u8 = 127;

/// The bot's files as they were at its start, until what it wrote has been recorded.
static FILES_AT_START: Mutex<Option<Snapshot>> = Mutex::new(None);

pub(crate) struct ShimOptions {
    /// Whether the bot reads the shim's standard input.
    pub stdio: bool,
    /// Whether the command is a sandbox.
    pub sandboxed: bool,
    /// Whether this is the shim's child, which becomes the bot.
    pub exec: bool,
    /// Whether to print [`START_MARK`].
    pub announces: bool,
    /// The bot, if the files that it writes are to be recorded.
    pub program: Option<Program>,
    /// The cgroups to join first.
    pub join: Vec<PathBuf>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
}

/// Runs the bot, and exits as it did: with 128 + N if signal N killed it.
pub(crate) fn run(options: &ShimOptions) -> ExitCode {
    if options.exec {
        return become_bot(options);
    }
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));

    if options.sandboxed {
        // Whatever the arbiter inherited open would be a way out.
        close_fds::set_fds_cloexec(3, &[]);
    }
    if let Err(error) =
        options.join.iter().try_for_each(|group| crate::process::sandbox::join(group))
    {
        eprintln!("cannot join the bot's cgroup: {error}");
        return CANNOT_RUN.into();
    }

    // Bubblewrap dies with its parent by itself.
    let through_child = cfg!(target_os = "linux") && !options.sandboxed;
    let mut child = Vec::new();
    if through_child {
        child.extend(["/proc/self/exe", "shim", "--exec"]);
        child.extend(options.announces.then_some("--announce"));
        child.push("--");
    } else if options.announces {
        announce_start();
    }
    if let Some(program) = &options.program {
        *FILES_AT_START.lock() = Snapshot::take(program, Scope::Open, Writer::Bot).ok();
    }
    let words = Vec::from_iter(child.iter().map(OsString::from).chain(options.command.clone()));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(if options.stdio { Stdio::inherit() } else { Stdio::null() });
    let watching = std::thread::Builder::new().stack_size(128 << 10).spawn(die_with_arbiter);
    let bot = match watching.and_then(|_| command.spawn()) {
        Ok(child) => Pid::from_child(&child),
        Err(error) => return cannot_run(&options.command[0], &error),
    };
    // Waits for any child, so that adopted ones leave no zombies.
    let status = loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == bot => {
                break std::process::ExitStatus::from_raw(status.as_raw());
            }
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(_) => return ExitCode::FAILURE,
        }
    };
    kill_descendants();
    record_writes();
    (status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8).into()
}

pub(crate) fn announce_start() {
    let _ = io::stderr().write_all(START_MARK);
}

/// It is the shim's job because the shim outlives an arbiter that is killed. Either thread may end
/// the process, so the second to get here waits for the first.
fn record_writes() {
    let mut files = FILES_AT_START.lock();
    if let Some(snapshot) = files.take() {
        // The files then count as code, which is the safe mistake.
        let _ = snapshot.record_writes();
    }
}

/// The kernel then kills the bot if the shim is killed, which leaves the shim no time to.
fn become_bot(ShimOptions { command, announces, .. }: &ShimOptions) -> ExitCode {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
    if *announces {
        announce_start();
    }
    let error = Command::new(&command[0]).args(&command[1..]).exec();
    cannot_run(&command[0], &error)
}

fn cannot_run(program: &OsStr, error: &io::Error) -> ExitCode {
    eprintln!("cannot run {}: {error}", program.display());
    if is_exhaustion(error) {
        eprintln!("{EXHAUSTED}");
    }
    CANNOT_RUN.into()
}

/// Whether the system ran out of processes, files or memory, which is no bot's fault.
pub(crate) fn is_exhaustion(error: &io::Error) -> bool {
    let out_of_files =
        [rustix::io::Errno::MFILE, rustix::io::Errno::NFILE].map(|e| Some(e.raw_os_error()));
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::OutOfMemory)
        || out_of_files.contains(&error.raw_os_error())
}

fn die_with_arbiter() {
    // Asks only for the hang-up, because any bytes in the pipe are a stdio bot's to read.
    let stdin = io::stdin();
    // Such a bot could open the pipe's other end and hold it, so the parent is watched as well.
    let arbiter = getppid();
    let second = Timespec { tv_sec: 1, tv_nsec: 0 };
    let hangs_up = || {
        let polled = poll(&mut [PollFd::new(&stdin, PollFlags::HUP)], Some(&second));
        !matches!(polled, Ok(0) | Err(rustix::io::Errno::INTR))
    };
    while !hangs_up() && getppid() == arbiter {}
    kill_descendants();
    record_writes();
    let _ = kill_current_process_group(Signal::KILL);
}

/// Kills children until there are none: each one's own children are adopted as it dies.
fn kill_descendants() {
    loop {
        let children = living_children();
        if children.is_empty() {
            return;
        }
        for child in children {
            let _ = kill_process(child, Signal::KILL);
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

/// Empty where there is no `/proc`, and the process group has to do.
fn living_children() -> Vec<Pid> {
    let own = getpid().as_raw_nonzero().to_string();
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name, in brackets, may hold anything; the state and the parent follow it.
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        // A process whose first thread has ended shows as a zombie while the others run on.
        let is_dead = *fields.first()? == "Z" && *fields.get(17)? == "1";
        (*fields.get(1)? == own && !is_dead).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
