//! What every sandbox has of this machine: its programs, libraries and toolchains. It is found
//! from the organiser's environment alone, never from a bot's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::SCRATCH;
use super::layout::Mount;
use crate::spec::python::Python;

const FOLDERS: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store";
/// What programs need in order to start, and which holds no secret.
const SETTINGS: &str = "/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d \
    /etc/localtime /etc/os-release /etc/protocols /etc/services /etc/ssl/certs \
    /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/tls/certs /etc/pki/ca-trust \
    /etc/crypto-policies /etc/maven/m2.conf /etc/maven/logging /sys/devices/system/cpu";
/// Folders of `/etc` with a version in their names.
const SETTINGS_PREFIXES: [&str; 2] = ["java", "python3"];

/// Version managers: the variable that names its folder, where that is in the home folder
/// otherwise, and the part with the toolchains. The rest may hold credentials.
const MANAGERS: [(&str, &str, &str); 6] = [
    ("RUSTUP_HOME", ".rustup", ""),
    ("CARGO_HOME", ".cargo", "bin"),
    ("PYENV_ROOT", ".pyenv", ""),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""),
    ("NVM_DIR", ".nvm", "versions"),
    ("SDKMAN_DIR", ".sdkman", "candidates"),
];
/// Programs, each with a path by which the folder above its `bin` is known as its installation.
const INSTALLATIONS: [(&str, &str); 6] = [
    ("python3", "libexec/pyenv"),
    ("python3", "pyvenv.cfg"),
    ("python3", "bin/pydoc3"),
    ("node", "include/node"),
    ("go", "pkg/tool"),
    ("java", "lib/modules"),
];

/// Like the PATH, these say which toolchain runs, and hold no secret.
const TOOLCHAIN_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "PYENV_VERSION"];

const PROXIES: &str = "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY";
const CERTIFICATES: &str = "SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT \
    NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO GIT_SSL_CAINFO";

#[derive(Debug)]
pub(super) struct System {
    pub mounts: Vec<Mount>,
    /// Symbolic links, each with its target.
    pub links: Vec<(PathBuf, PathBuf)>,
    pub env: BTreeMap<String, String>,
}

impl System {
    pub(super) fn find(readable: &[PathBuf]) -> Result<Self> {
        let mut paths = Vec::new();
        let mut links = Vec::new();
        for folder in FOLDERS.split(' ').map(PathBuf::from) {
            match fs::read_link(&folder) {
                Ok(target) => links.push((folder, target)),
                Err(_) => paths.push(folder),
            }
        }
        paths.extend(SETTINGS.split_whitespace().map(PathBuf::from));
        let is_versioned = |entry: &fs::DirEntry| {
            let name = entry.file_name();
            SETTINGS_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
        };
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        paths.extend(settings.filter(is_versioned).map(|entry| entry.path()));

        let path = env::var("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin".into());
        let basics = [
            ("PATH", &*path),
            ("HOME", SCRATCH),
            ("TMPDIR", SCRATCH),
            ("LANG", "C.UTF-8"),
            ("PYTHONUNBUFFERED", "1"),
        ];
        let mut env: BTreeMap<_, _> = basics.map(|(key, value)| (key.into(), value.into())).into();
        let home = env::home_dir().unwrap_or_default();
        for (variable, usual, part) in MANAGERS {
            let folder = env::var_os(variable).map_or_else(|| home.join(usual), PathBuf::from);
            if part.is_empty() && folder.is_dir() {
                env.insert(variable.into(), folder.to_string_lossy().into());
            }
            paths.push(folder.join(part));
        }
        for name in TOOLCHAIN_VARIABLES {
            if let Ok(value) = env::var(name) {
                env.insert(name.into(), value);
            }
        }
        // These two are installed into, but hold much else.
        let is_general =
            |folder: &PathBuf| home.starts_with(folder) || *folder == home.join(".local");
        let mut installed: Vec<PathBuf> = installations().collect();
        if let Some(python) = Python::find() {
            installed.extend(python.prefixes.iter().cloned());
            installed.extend(python.library_folders.iter().map(PathBuf::from));
            // It is otherwise found from the home folder, which a sandbox does not have.
            if python.library_folders.iter().any(|folder| folder.starts_with(&python.user_base)) {
                env.insert("PYTHONUSERBASE".into(), python.user_base.clone());
            }
        }
        paths.extend(installed.into_iter().filter(|folder| !is_general(folder)));

        let mut mounts: Vec<Mount> = paths.iter().flat_map(|path| Mount::of(path)).collect();
        for path in readable {
            let mount = Mount::of(path);
            mounts.push(mount.with_context(|| format!("--sandbox-read {}", path.display()))?);
        }
        Ok(Self { mounts, links, env })
    }
}

fn installations() -> impl Iterator<Item = PathBuf> {
    INSTALLATIONS.into_iter().flat_map(|(program, mark)| {
        let found = which::which(program).ok();
        let real = found.as_ref().and_then(|found| found.canonicalize().ok());
        let folders = found.into_iter().chain(real);
        folders
            .filter_map(|program| program.ancestors().nth(2).map(Path::to_owned))
            .filter(move |folder| folder.join(mark).exists())
    })
}

/// How this machine reaches the network, less any proxy with a password.
pub(super) fn network_env() -> BTreeMap<String, String> {
    let names = PROXIES.split(' ').chain(CERTIFICATES.split_whitespace());
    let set = names.filter_map(|name| Some((name.to_owned(), env::var(name).ok()?)));
    set.filter(|(_, value)| !value.contains('@')).collect()
}

pub(super) fn network_mounts() -> impl Iterator<Item = Mount> {
    let certificates = CERTIFICATES.split_whitespace().filter_map(env::var_os).map(PathBuf::from);
    let names = ["/etc/resolv.conf", "/etc/hosts"].map(PathBuf::from);
    certificates.chain(names).filter(|path| path.is_file()).flat_map(|path| Mount::of(&path))
}
