//! Random secrets, and the tokens that bots, entrants and organisers authenticate with.

use rand::TryRng;
use rand::rngs::SysRng;

/// Only hashes are stored and compared, so neither a file nor a timing gives a token away.
pub(crate) type TokenHash = [u8; 32];

/// 256 bits from the operating system.
pub(crate) fn random_secret() -> [u8; 32] {
    let mut secret = [0; 32];
    SysRng.try_fill_bytes(&mut secret).expect("the operating system has randomness");
    secret
}

/// A new token, as 40 hexadecimal digits.
pub(crate) fn generate() -> String {
    const_hex::encode(&random_secret()[..20])
}

/// A token that is the same whenever `secret` and `purpose` are.
pub(crate) fn derive(secret: &[u8; 32], purpose: &str) -> String {
    const_hex::encode(&blake3::keyed_hash(secret, purpose.as_bytes()).as_bytes()[..20])
}

pub(crate) fn hash(token: &str) -> TokenHash {
    blake3::derive_key("arbiter 1 token", token.as_bytes())
}
