//! The hidden command that stands between the arbiter and a bot's process, so that the bot and
//! all its descendants die with the arbiter, however that dies.
//!
//! The arbiter holds the other end of the shim's standard input and never closes it. The shim
//! leads a process group, and on Linux adopts the descendants that leave it.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, getppid, kill_current_process_group, kill_process, wait,
};

/// The exit status of a shim that the system had no process or memory for.
pub(super) const OUT_OF_RESOURCES: u8 = 125;
pub(crate) const EXHAUSTED: &str =
    "the limit on processes (`ulimit -u`), open files (`ulimit -n`) or memory is reached";
const CANNOT_RUN: u8 = 127;

pub(crate) struct ShimOptions {
    /// Whether the bot reads the shim's standard input.
    pub stdio: bool,
    /// Whether the command is a sandbox.
    pub sandboxed: bool,
    /// Whether this is the shim's child, which becomes the bot.
    pub exec: bool,
    /// The cgroups to join first.
    pub join: Vec<PathBuf>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
}

/// Runs the bot, and exits as it did: with 128 + N if signal N killed it.
pub(crate) fn run(options: &ShimOptions) -> ExitCode {
    if options.exec {
        return become_bot(&options.command);
    }
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));

    if options.sandboxed {
        // Whatever the arbiter inherited open would be a way out.
        close_fds::set_fds_cloexec(3, &[]);
    }
    if let Err(error) = options.join.iter().try_for_each(|group| crate::bots::sandbox::join(group))
    {
        eprintln!("cannot join the bot's cgroup: {error}");
        return CANNOT_RUN.into();
    }

    // Bubblewrap dies with its parent by itself.
    let through_child = cfg!(target_os = "linux") && !options.sandboxed;
    let child: &[&str] =
        if through_child { &["/proc/self/exe", "shim", "--exec", "--"] } else { &[] };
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
    match status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8 {
        // A stranger must not stop the tournament by passing its failure off as the machine's.
        OUT_OF_RESOURCES if options.sandboxed => ExitCode::FAILURE,
        code => code.into(),
    }
}

/// The kernel then kills the bot if the shim is killed, which leaves the shim no time to.
fn become_bot(command: &[OsString]) -> ExitCode {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
    let error = Command::new(&command[0]).args(&command[1..]).exec();
    cannot_run(&command[0], &error)
}

fn cannot_run(program: &OsStr, error: &io::Error) -> ExitCode {
    eprintln!("cannot run {}: {error}", program.display());
    (if is_exhaustion(error) { OUT_OF_RESOURCES } else { CANNOT_RUN }).into()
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
