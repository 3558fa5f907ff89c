//! Limits on CPU, memory and processes. Every group is a child of the arbiter's own, so it can
//! only tighten the limits that the arbiter is under.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use crate::spec::Limits;

/// A group's name goes on with its arbiter's process id and a dash.
const PREFIX: &str = "arbiter-sandbox-";
/// Short, so that a bot which has used its share is not held up for long.
const CPU_PERIOD_MICROS: u64 = 20_000;
/// The threads of the shim, of bubblewrap and of the relay.
const OWN_TASKS: u64 = 5;
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(5);

static USABLE: LazyLock<Vec<Hierarchy>> = LazyLock::new(usable_hierarchies);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Controller {
    Cpu,
    Memory,
    Pids,
}

impl Controller {
    const ALL: [Self; 3] = [Self::Cpu, Self::Memory, Self::Pids];

    fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
            Self::Pids => "pids",
        }
    }
}

/// The arbiter's own group for one controller.
#[derive(Debug, PartialEq, Eq)]
struct Hierarchy {
    controller: Controller,
    own: PathBuf,
    is_v2: bool,
}

impl Hierarchy {
    /// From the texts of `/proc/self/cgroup` and `/proc/self/mountinfo`.
    fn find(controller: Controller, groups: &str, mounts: &str) -> Option<Self> {
        let lists_it = |list: &str| list.split(',').any(|name| name == controller.name());
        let groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        let v1 = groups.clone().find(|(list, _)| lists_it(list));
        let (_, group) = v1.or_else(|| groups.clone().find(|(list, _)| list.is_empty()))?;
        let own = mounts.lines().find_map(|line| {
            let (mount, system) = line.split_once(" - ")?;
            let is_its = match system.split(' ').collect::<Vec<_>>()[..] {
                ["cgroup", _, options] => lists_it(options),
                ["cgroup2", ..] => v1.is_none(),
                _ => false,
            };
            let mut fields = mount.split(' ').skip(3);
            let root = fields.next()?;
            let point = fields.next()?;
            let below = Path::new(group).strip_prefix(root).ok()?;
            (is_its && !below.starts_with("..")).then(|| Path::new(point).join(below))
        })?;
        Some(Self { controller, own, is_v2: v1.is_none() })
    }

    /// Version 2 gives a controller to a group's children only while the group itself has no
    /// process, so an arbiter that is alone in its group moves into a child of it.
    fn delegate(&self) -> io::Result<()> {
        let enable =
            || set(&self.own, "cgroup.subtree_control", format!("+{}", self.controller.name()));
        let members = fs::read_to_string(self.own.join("cgroup.procs"))?;
        if members.trim() == std::process::id().to_string() {
            let leaf = self.own.join(new_name());
            fs::create_dir(&leaf)?;
            join(&leaf)?;
        } else if !members.is_empty() && self.own.join("cgroup.type").exists() {
            // Only the root, which has no type, may have both. Elsewhere the kernel would accept
            // `+cpu` and `+pids`, and turn the group into one whose children cannot be joined.
            return Err(io::Error::other("other processes share its cgroup"));
        }
        // Moving a process between two children takes this right too.
        fs::File::options().write(true).open(self.own.join("cgroup.procs"))?;
        enable()
    }

    fn limit(&self, group: &Path, limits: Limits) -> io::Result<()> {
        let quota = (limits.cpus * CPU_PERIOD_MICROS as f64) as u64;
        let bytes = limits.memory << 20;
        // These are missing where the kernel has no swap, or does not count it.
        let if_present = |set: io::Result<()>| match set {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other,
        };
        // New groups have equal weights, which is what shares the cores fairly.
        match (self.controller, self.is_v2) {
            (Controller::Cpu, true) => {
                set(group, "cpu.max", format!("{quota} {CPU_PERIOD_MICROS}"))
            }
            (Controller::Cpu, false) => {
                set(group, "cpu.cfs_period_us", CPU_PERIOD_MICROS)?;
                match set(group, "cpu.cfs_quota_us", quota) {
                    // The arbiter's own quota is the tighter one, and holds.
                    Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(()),
                    other => other,
                }
            }
            (Controller::Memory, true) => {
                set(group, "memory.max", bytes)?;
                if_present(set(group, "memory.swap.max", 0))
            }
            (Controller::Memory, false) => {
                set(group, "memory.limit_in_bytes", bytes)?;
                if_present(set(group, "memory.memsw.limit_in_bytes", bytes))
            }
            (Controller::Pids, _) => set(group, "pids.max", limits.processes + OWN_TASKS),
        }
    }

    /// Removes the groups of arbiters that were killed. One that has a process cannot be removed.
    fn remove_stale(&self) {
        let maker = |entry: &fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let id = name.strip_prefix(PREFIX)?.split_once('-')?.0;
            Pid::from_raw(id.parse().ok()?)
        };
        for entry in fs::read_dir(&self.own).into_iter().flatten().flatten() {
            if maker(&entry).is_some_and(|pid| test_kill_process(pid) == Err(Errno::SRCH)) {
                let _ = fs::remove_dir(entry.path());
            }
        }
    }
}

fn usable_hierarchies() -> Vec<Hierarchy> {
    let [groups, mounts] = ["/proc/self/cgroup", "/proc/self/mountinfo"]
        .map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned());
    let works = |hierarchy: &Hierarchy| {
        hierarchy.remove_stale();
        let delegated = if hierarchy.is_v2 { hierarchy.delegate() } else { Ok(()) };
        delegated
            .and_then(|()| Group::within(std::slice::from_ref(hierarchy), Limits::DEFAULT))
            .inspect_err(|error| tracing::debug!(?hierarchy, "no cgroups here: {error}"))
            .is_ok()
    };
    let found = Controller::ALL.map(|controller| Hierarchy::find(controller, &groups, &mounts));
    found.into_iter().flatten().filter(works).collect()
}

pub(super) fn has(controller: Controller) -> bool {
    USABLE.iter().any(|usable| usable.controller == controller)
}

/// The limits that this system does not let the arbiter set with cgroups.
pub(crate) fn unenforced() -> Vec<&'static str> {
    let named = Controller::ALL.into_iter().zip(["CPU", "memory", "processes"]);
    named.filter(|&(controller, _)| !has(controller)).map(|(_, name)| name).collect()
}

/// Moves this process into a group.
pub(crate) fn join(group: &Path) -> io::Result<()> {
    set(group, "cgroup.procs", std::process::id())
}

fn set(group: &Path, file: &str, value: impl ToString) -> io::Result<()> {
    fs::File::options().write(true).open(group.join(file))?.write_all(value.to_string().as_bytes())
}

fn new_name() -> String {
    static COUNT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    // The time keeps it apart from what an earlier process with the same id has left.
    static START: LazyLock<i64> = LazyLock::new(|| jiff::Timestamp::now().as_millisecond());
    let count = COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    format!("{PREFIX}{}-{:x}-{count}", std::process::id(), *START)
}

/// One sandbox's group in each hierarchy, removed when this is dropped.
#[derive(Debug)]
pub(super) struct Group {
    folders: BTreeSet<PathBuf>,
    memory_mib: u64,
}

impl Group {
    pub(super) fn new(limits: Limits) -> io::Result<Self> {
        Self::within(&USABLE, limits)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot make a cgroup: {error}")))
    }

    fn within(hierarchies: &[Hierarchy], limits: Limits) -> io::Result<Self> {
        let name = new_name();
        let mut group = Self { folders: BTreeSet::new(), memory_mib: limits.memory };
        for hierarchy in hierarchies {
            let folder = hierarchy.own.join(&name);
            if group.folders.insert(folder.clone()) {
                fs::create_dir(&folder)?;
            }
            hierarchy.limit(&folder, limits)?;
        }
        Ok(group)
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter()
    }

    pub(super) fn memory_kill(&self) -> Option<String> {
        let files = ["memory.events", "memory.oom_control"];
        let mut counters = self
            .folders()
            .flat_map(|folder| files.map(|file| fs::read_to_string(folder.join(file))))
            .flatten();
        let counts_a_kill = |line: &str| line.strip_prefix("oom_kill ").is_some_and(|n| n != "0");
        counters.any(|text| text.lines().any(counts_a_kill)).then(|| {
            format!(
                "it was killed for going over the memory limit of {} MiB (--sandbox-memory)",
                self.memory_mib
            )
        })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Processes that were killed take a moment to leave.
        let deadline = Instant::now() + REMOVAL_TIMEOUT;
        for folder in &self.folders {
            while fs::remove_dir(folder).is_err_and(|error| error.kind() == ErrorKind::ResourceBusy)
                && Instant::now() < deadline
            {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V2: &str = "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw";
    const MIXED: &str = "\
        33 32 0:30 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n\
        35 32 0:32 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n\
        36 32 0:33 /box /cg/memory rw - cgroup cgroup rw,memory\n\
        42 32 0:39 / /cg/unified rw - cgroup2 cgroup2 rw";

    #[test]
    fn the_arbiters_own_group_is_found_in_either_version() {
        let mixed = "3:cpuset:/x\n2:cpu,cpuacct:/a\n1:memory:/box/b\n0::/c";
        let cases = [
            (Controller::Memory, "0::/u/a.scope", V2, Some(("/sys/fs/cgroup/u/a.scope", true))),
            (Controller::Cpu, mixed, MIXED, Some(("/cg/cpu,cpuacct/a", false))),
            (Controller::Memory, mixed, MIXED, Some(("/cg/memory/b", false))),
            (Controller::Pids, mixed, MIXED, Some(("/cg/unified/c", true))),
            // A group outside what is mounted has no folder, and no other will do.
            (Controller::Memory, "1:memory:/other", MIXED, None),
            (Controller::Cpu, "0::/../other", V2, None),
        ];
        for (controller, groups, mounts, expected) in cases {
            let expected =
                expected.map(|(own, is_v2)| Hierarchy { controller, own: own.into(), is_v2 });
            assert_eq!(Hierarchy::find(controller, groups, mounts), expected);
        }
    }
}
