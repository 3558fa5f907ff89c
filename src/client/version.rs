//! A bot's default version: a hash of its program, so that a ladder rates changed code anew.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::{env, fs, io};

/// A larger program, such as one built for debugging, is known by its size and age.
const MAX_READ_BYTES: u64 = 32 << 20;

/// Empty if the program cannot be read.
pub(super) static OF_PROGRAM: LazyLock<String> =
    LazyLock::new(|| hash_program().unwrap_or_default());

fn hash_program() -> io::Result<String> {
    let path = env::current_exe()?;
    let file = path.metadata()?;
    let mut hasher = DefaultHasher::new();
    if file.len() <= MAX_READ_BYTES {
        hasher.write(&fs::read(path)?);
    } else {
        (file.len(), file.modified()?).hash(&mut hasher);
    }
    Ok(format!("{:012x}", hasher.finish() >> 16))
}
