//! Text, in any common encoding and with any line ends.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::EncodingDetector;
use encoding_rs::{
    Encoding, ISO_8859_2, ISO_8859_4, ISO_8859_13, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1250,
    WINDOWS_1252, WINDOWS_1254, WINDOWS_1257, WINDOWS_1258,
};

use super::InputError;

/// Reads UTF-8, UTF-16 or a Windows code page. The text has `\n` for every line end, and no
/// byte-order mark. No more than `max_bytes` and one are ever read.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, InputError> {
    let error_for = |cause: String| InputError::new(path, None, cause);
    if path.is_dir() {
        return Err(error_for("this is a folder, not a file".into()));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => error_for("there is no such file".into()),
            _ => error_for(format!("the file cannot be read: {error}")),
        })?;
    if bytes.len() as u64 > max_bytes {
        return Err(error_for(format!("the file is too large: the limit is {}", size(max_bytes))));
    }
    let text = decode(&bytes)
        .ok_or_else(|| error_for("this is not text in UTF-8, Latin-1 or UTF-16".into()))?;
    // DOS ends a file with Ctrl-Z, and converting line ends twice leaves `\r\r\n`.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// `encoding_rs` reads byte-order marks and does the decoding. Released versions also read UTF-16
/// with no mark, and files that mix UTF-8 with Windows-1252, and the libraries that detect
/// encodings (`chardetng`, `charset-normalizer-rs`) take neither. So those two choices are made here.
fn decode(bytes: &[u8]) -> Option<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(bytes), 0));
    let bytes = &bytes[mark..];
    let text: String = if encoding == UTF_8 {
        // Line by line, because a file that went through two editors can have both encodings.
        let lines = bytes.split_inclusive(|byte| b"\r\n".contains(byte));
        let legacy = legacy_encoding(lines.clone().filter(|line| str::from_utf8(line).is_err()));
        let decode_line = |line| match str::from_utf8(line) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => legacy.decode_without_bom_handling(line).0,
        };
        lines.map(decode_line).collect()
    } else {
        encoding.decode_without_bom_handling_and_without_replacement(bytes)?.into()
    };
    (!text.contains('\0')).then_some(text)
}

/// Only UTF-16 has zero bytes: the high halves of its ASCII characters.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let zeros = |from| bytes.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if even.max(odd) * 16 <= bytes.len() => UTF_8,
        (even, odd) if even > odd => UTF_16BE,
        _ => UTF_16LE,
    }
}

/// A few names are too little to tell the Latin code pages apart, so they all count as Western.
fn legacy_encoding<'a>(lines: impl Iterator<Item = &'a [u8]>) -> &'static Encoding {
    let latin = [
        ISO_8859_2,
        ISO_8859_4,
        ISO_8859_13,
        WINDOWS_1250,
        WINDOWS_1254,
        WINDOWS_1257,
        WINDOWS_1258,
    ];
    let mut detector = EncodingDetector::new();
    detector.feed(&lines.flatten().copied().collect::<Vec<u8>>(), true);
    let guess = detector.guess(None, false);
    if latin.contains(&guess) { WINDOWS_1252 } else { guess }
}

fn size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
