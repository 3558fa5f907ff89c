use arbiter_referee::input::{read_text, read_toml};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

use super::*;

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let mut saved = vec![text.chars().map(|c| u8::try_from(c).unwrap()).collect()];
    for text in [text.into(), format!("\u{feff}{text}")] {
        saved.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        saved.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        saved.push(text.into_bytes());
    }
    saved
}

fn text_of(content: impl AsRef<[u8]>, max_bytes: u64) -> Result<String, String> {
    let folder = Folder::new();
    read_text(&folder.save("a", content), max_bytes).map_err(|error| folder.shown(error))
}

#[test]
fn every_format_in_every_encoding_and_line_end_is_one_map() {
    let clean = read(TOML).unwrap().map;
    assert_eq!(clean.territories()[1].name, "Møn");
    for (format, text) in [("Conquest", CONQUEST), ("Domination", DOMINATION), ("TOML", TOML)] {
        for end in ["\n", "\r\n", "\r", "\r\r\n", " \t\n\n"] {
            for bytes in encodings(&text.replace('\n', end)) {
                let file = read(bytes).unwrap();
                assert_eq!((file.format, &file.map, file.warnings), (format, &clean, vec![]));
            }
        }
    }
}

#[test]
fn one_file_may_mix_line_ends_and_encodings() {
    let text = text_of(b"\xc3\xa9\r\n\xe9\r\x80\n\x1a", 100);
    assert_eq!(text.unwrap(), "é\né\n€\n");
}

#[test]
fn other_scripts_are_read_from_their_code_pages_and_western_names_stay_western() {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};
    for (encoding, names) in [
        (WINDOWS_1251, "Москва Тверь Рязань"),
        (WINDOWS_1253, "Αθήνα Σπάρτη Κόρινθος"),
        (SHIFT_JIS, "北海道 さいたま 東京"),
        (GBK, "北京 上海 广东 四川"),
        (WINDOWS_1252, "Møn"),
        (WINDOWS_1252, "Åland Öland"),
        (WINDOWS_1252, "Île-de-France"),
        (WINDOWS_1252, "São Ávila Köln Þingvellir"),
        (WINDOWS_1252, "Éire"),
        (WINDOWS_1252, "King’s"),
    ] {
        let text: String = names.split(' ').map(|name| format!("{name},1,2,North\n")).collect();
        assert_eq!(text_of(encoding.encode(&text).0, 1000).unwrap(), text);
    }
}

#[test]
fn unmarked_utf16_may_have_zero_bytes_on_both_sides() {
    let text = "一,1,2,亚洲,二\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(text_of(bytes, 100).unwrap(), text);
}

#[test]
fn what_is_no_small_text_file_is_refused() {
    assert_eq!(text_of([b'a'; 1024], 1024).unwrap().len(), 1024);
    assert_eq!(
        text_of([b'a'; 1025], 1024).unwrap_err(),
        "a: the file is too large: the limit is 1 KiB"
    );
    assert!(text_of(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 100).unwrap_err().contains("not text"));
    assert!(text_of(b"\xff\xfea\0b", 100).unwrap_err().contains("not text"));

    let error_for = |path: &Path| read_text(path, 1 << 20).unwrap_err().to_string();
    assert!(error_for(&in_crate("src")).ends_with("src: this is a folder, not a file"));
    assert!(error_for(&in_crate("absent")).ends_with("absent: there is no such file"));
    #[cfg(unix)]
    assert_eq!(
        error_for("/dev/zero".as_ref()),
        "/dev/zero: the file is too large: the limit is 1 MiB"
    );
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Settings {
    games: u32,
    format: Option<Format>,
    extra: Option<toml::Value>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Format {
    RoundRobin,
    Knockout,
}

fn settings(text: &str) -> Result<Settings, String> {
    let folder = Folder::new();
    read_toml(&folder.save("a.toml", text), 1 << 20).map_err(|error| folder.shown(error))
}

#[test]
fn toml_errors_name_the_line_and_the_nearest_word() {
    let read = settings("games = 3\rformat = 'knockout'").unwrap();
    assert_eq!(read, Settings { games: 3, format: Some(Format::Knockout), extra: None });
    assert_eq!(
        settings("games = 3\r\n\r\nfromat = 1").unwrap_err(),
        "a.toml:3: unknown key \"fromat\"; the nearest is `format` (all: games, format, extra)"
    );
    assert_eq!(
        settings("games = 3\nformat = 'Knock-out'").unwrap_err(),
        "a.toml:2: unknown value \"Knock-out\"; the nearest is `knockout` (all: round-robin, knockout)"
    );
    assert_eq!(settings("").unwrap_err(), "a.toml: the key `games` is missing");
    for text in ["\ngames = ", "\ngames = \"a\\nb\"", "games = 1\ngames = 2", "\n\"a\\nb\" = 1"] {
        let message = settings(text).unwrap_err();
        assert!(message.starts_with("a.toml:2: ") && !message.contains('\n'), "{message}");
    }
}

#[test]
fn toml_errors_explain_common_slips() {
    for (text, end) in [
        ("games = '3'", "expected a whole number, not negative or too large"),
        ("games\u{a0}= 3", "(the line has a no-break space)"),
        ("games = 3\nformat = “knockout”", "(the line has curly quotes)"),
    ] {
        let message = settings(text).unwrap_err();
        assert!(message.ends_with(end), "{message}");
    }
}

#[test]
fn deep_toml_is_refused() {
    let deep = |part: &str| part.repeat(100_000);
    for text in [
        format!("extra = {}{}", deep("["), deep("]")),
        format!("extra = {}1{}", deep("{a="), deep("}")),
        format!("extra{} = 1", deep(".a")),
        format!("[extra{}]", deep(".a")),
        // Each kind of nesting is within the parser's limit here, and together they multiply.
        format!("extra = {}1{}", format!("{{a{} = ", ".a".repeat(70)).repeat(70), "}".repeat(70)),
    ] {
        let message = settings(&format!("games = 1\n{text}")).map(drop).unwrap_err();
        assert_eq!(message, "a.toml:2: the values are nested too deeply: the limit is 32 levels");
    }
    let wide = format!("games = 1\nextra = [{}]", "{ a.b = [1.5, '[[{.'] },\n".repeat(100));
    assert_eq!(settings(&wide).unwrap().games, 1);
    let unclosed = settings(&format!("games = [1\n{}", "[[extra]]\n".repeat(100))).unwrap_err();
    assert!(unclosed.starts_with("a.toml:2: ") && !unclosed.contains("nested"), "{unclosed}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_map_is_read_or_refused_in_one_line(
        text in prop::sample::select(vec![CONQUEST, DOMINATION, TOML]),
        damage in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..8usize, "[,=;\\[\\] \n\"_0-9a\u{1b}é-]{0,3}"),
            1..4,
        ),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (at, length, patch) in damage {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), patch.bytes());
        }
        let said = match read(bytes) {
            Ok(file) => file.map.territories().iter().map(|t| t.name.clone()).chain(file.warnings).collect(),
            Err(message) => message,
        };
        prop_assert!(!said.contains(char::is_control), "{said:?}");
    }
}
