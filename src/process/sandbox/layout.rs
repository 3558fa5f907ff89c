//! The files that one sandbox has, as bubblewrap's arguments.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Job, SCRATCH};

/// Something of this machine's, and where a sandbox has it.
#[derive(Clone, Debug)]
pub(super) struct Mount {
    source: PathBuf,
    place: PathBuf,
}

impl Mount {
    pub(super) fn at(source: impl Into<PathBuf>, place: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), place: place.into() }
    }

    /// Whatever `path` leads to, at that path.
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        Ok(Self::at(path.canonicalize()?, without_dots(&std::path::absolute(path)?)))
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

impl Job<'_> {
    /// What its words name in its working folder. A link there may be a stranger's, and lead
    /// anywhere, so none is followed.
    fn relative(&self, path: &Path) -> Option<Mount> {
        let mount = Mount::of(&self.folder.join(path)).ok()?;
        (mount.source == mount.place).then_some(mount)
    }

    /// Its folder; or else its program, and the paths among its arguments.
    pub(super) fn mounts(&self) -> Vec<Mount> {
        if self.owns_folder {
            return vec![Mount::at(self.folder, self.folder)];
        }
        let mut paths: Vec<PathBuf> = self.words.iter().map(PathBuf::from).collect();
        if let Some(program) = self.words.first() {
            if !program.contains('/') {
                paths[0] = which::which(program).unwrap_or_default();
            }
            let is_venv = |folder: &&Path| self.folder.join(folder).join("pyvenv.cfg").is_file();
            paths.extend(paths[0].ancestors().nth(2).filter(is_venv).map(Path::to_owned));
        }
        let mount = |path: &PathBuf| {
            if path.is_absolute() { Mount::of(path).ok() } else { self.relative(path) }
        };
        let is_special =
            |path: &Path| ["/dev", "/proc", "/sys"].iter().any(|at| path.starts_with(at));
        let is_narrow = |Mount { source, place }: &Mount| {
            !self.folder.starts_with(source) && !is_special(place) && place != Path::new(SCRATCH)
        };
        paths.iter().filter_map(mount).filter(is_narrow).collect()
    }
}

/// What bots may not read, even where it lies inside something that they may.
#[derive(Debug, Default)]
pub(crate) struct Secrets {
    /// Hidden from every bot.
    pub(super) private: Vec<PathBuf>,
    /// Each hidden from the bots whose own it is not.
    bot_files: Vec<PathBuf>,
}

impl Secrets {
    pub(crate) fn hide(&mut self, path: &Path) {
        self.private.push(path.to_owned());
    }

    pub(crate) fn hide_from_other_bots(&mut self, bot: Job) {
        if bot.owns_folder {
            return self.bot_files.push(bot.folder.to_owned());
        }
        // What it names by an absolute path may be a part of the system, as an interpreter is.
        let named = bot.words.iter().filter_map(|word| bot.relative(Path::new(word)));
        let is_within = |path: &PathBuf| path.starts_with(bot.folder) && path != bot.folder;
        if bot.folder.parent().is_some() {
            self.bot_files.extend(named.map(|mount| mount.source).filter(is_within));
        }
    }

    pub(super) fn resolved(self) -> Self {
        // A folder of results may not have been made yet.
        let real = |path: PathBuf| {
            let path = std::path::absolute(path).ok()?;
            path.ancestors().find_map(|part| {
                let whole = part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?);
                Some(without_dots(&whole))
            })
        };
        Self { private: self.private.into_iter().filter_map(real).collect(), ..self }
    }
}

#[derive(Debug)]
pub(super) struct Layout {
    pub own: Vec<Mount>,
    pub shared: Vec<Mount>,
    pub links: Vec<(PathBuf, PathBuf)>,
    /// The working folder.
    pub folder: PathBuf,
    /// Whether the working folder is.
    pub is_writable: bool,
    pub has_network: bool,
    pub scratch_mib: u64,
}

#[derive(Debug, PartialEq)]
enum Layer {
    Read(PathBuf),
    Write(PathBuf),
    EmptyFolder,
    EmptyFile,
}

/// By place, so that each comes after the one that it lies in.
type Layers = BTreeMap<PathBuf, Layer>;

/// The layer that `place` lies in, with that one's place.
fn beneath<'l>(layers: &'l Layers, place: &Path) -> Option<(&'l PathBuf, &'l Layer)> {
    place.ancestors().skip(1).find_map(|above| layers.get_key_value(above))
}

impl Layout {
    /// A mount that lies within another is there already, or else is a link, whose target is
    /// what is missing.
    fn shown(&self) -> Layers {
        let all = || self.shared.iter().chain(&self.own);
        let is_covered = |place: &Path| {
            let mut others = all().map(|mount| &mount.place).chain(self.links.iter().map(|l| &l.0));
            others.any(|other| place.starts_with(other) && place != other)
        };
        let layer = |Mount { source, place }: &Mount| {
            let place = if is_covered(place) { source } else { place };
            let is_writable = self.is_writable && *place == self.folder;
            (place.clone(), if is_writable { Layer::Write } else { Layer::Read }(source.clone()))
        };
        all().map(layer).collect()
    }

    fn layers(&self, secrets: &Secrets) -> io::Result<Layers> {
        let is_own = |path: &PathBuf| self.own.iter().any(|mount| mount.source == *path);
        if let Some(path) = secrets.private.iter().find(|path| is_own(path)) {
            let path = path.display();
            return Err(io::Error::other(format!("it needs {path}, which no bot may read")));
        }
        let hidden = secrets.bot_files.iter().filter(|path| !is_own(path)).chain(&secrets.private);
        let mut layers = self.shown();
        let mut covers = BTreeMap::new();
        for secret in hidden {
            for (place, layer) in &layers {
                if let Layer::Read(source) | Layer::Write(source) = layer
                    && let Ok(within) = secret.strip_prefix(source)
                {
                    covers.insert(without_dots(&place.join(within)), secret);
                }
            }
        }
        for (place, secret) in covers {
            let under = beneath(&layers, &place);
            if matches!(under, Some((_, Layer::EmptyFolder))) && !layers.contains_key(&place) {
                continue;
            }
            // A mount point cannot be renamed, so a build cannot move a secret from its cover.
            if let Some((top, Layer::Write(_))) = under {
                let between = place.ancestors().skip(1).take_while(|above| above != top);
                let pins: Vec<PathBuf> = between.map(Path::to_owned).collect();
                layers.extend(pins.into_iter().map(|pin| (pin.clone(), Layer::Write(pin))));
            }
            // Only what exists can be covered, and what is made later must be.
            if !secret.exists() {
                std::fs::create_dir_all(secret)?;
            }
            layers
                .insert(place, if secret.is_dir() { Layer::EmptyFolder } else { Layer::EmptyFile });
        }
        Ok(layers)
    }

    pub(super) fn arguments(&self, secrets: &Secrets) -> io::Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        let mut add = |option: &str, values: &[&dyn AsRef<OsStr>]| {
            arguments.push(option.into());
            arguments.extend(values.iter().map(|value| value.as_ref().to_owned()));
        };
        add("--proc", &[&"/proc"]);
        add("--dev", &[&"/dev"]);
        for scratch in [SCRATCH, "/dev/shm"] {
            add("--size", &[&(self.scratch_mib << 20).to_string()]);
            add("--tmpfs", &[&scratch]);
        }
        for (link, target) in &self.links {
            add("--symlink", &[target, link]);
        }
        let layers = self.layers(secrets)?;
        for (place, layer) in &layers {
            match layer {
                Layer::Read(source) => add("--ro-bind", &[source, place]),
                Layer::Write(source) => add("--bind", &[source, place]),
                Layer::EmptyFolder => add("--tmpfs", &[place]),
                Layer::EmptyFile => add("--ro-bind", &[&"/dev/null", place]),
            }
        }
        add("--dir", &[&self.folder]);
        add("--chdir", &[&self.folder]);
        // Each of these would be scratch space without a limit; and in /proc, root's bots could
        // change the kernel's settings.
        let empty = layers.iter().filter(|(_, layer)| **layer == Layer::EmptyFolder);
        for place in empty.map(|(place, _)| &**place).chain(["/proc", "/dev", "/"].map(Path::new)) {
            add("--remount-ro", &[&place]);
        }
        Ok(arguments)
    }
}
