use super::*;

/// A ring in each format, where each territory has borders to the nearest `reach`, on both sides.
fn rings(count: usize, reach: usize) -> [String; 3] {
    let each = |separator: &str, line: &dyn Fn(usize, String) -> String| -> String {
        let steps = || (1..count).flat_map(|step| [step, count - step]).take(reach);
        let next =
            |n: usize| steps().map(|step| ((n + step) % count).to_string()).collect::<Vec<_>>();
        (0..count).map(|n| line(n, next(n).join(separator)) + "\n").collect()
    };
    [
        format!(
            "[Continents]\nC=1\n[Territories]\n{}",
            each(",", &|n, next| format!("{n},C,{next}"))
        ),
        format!(
            "[continents]\nC 1\n[countries]\n{}[borders]\n{}",
            each(" ", &|n, _| format!("{n} T 1")),
            each(" ", &|n, next| format!("{n} {next}"))
        ),
        format!(
            "continent = [{{ name = 'C', bonus = 1 }}]\n\nterritory = [\n{}]",
            each(",", &|n, next| format!("{{ name = {n}, continent = 'C', borders = [{next}] }},"))
        ),
    ]
}

#[test]
fn the_largest_map_is_read() {
    for text in rings(4096, 16) {
        let map = read(text).unwrap().map;
        assert_eq!(map.territories().iter().map(|t| t.neighbours.len()).sum::<usize>(), 65_536);
    }
}

#[test]
fn a_map_past_a_limit_is_refused() {
    for text in rings(4097, 1) {
        let message = read(text).unwrap_err();
        assert_eq!(message, "Isles.map:4100: the map is too large: the limit is 4096 territories");
    }
    for text in rings(257, 256) {
        assert!(read(text).unwrap_err().ends_with("the limit is 65536 borders"));
    }
    let padded = format!("{CONQUEST}{}", " ".repeat(4 << 20));
    assert_eq!(read(padded).unwrap_err(), "Isles.map: the file is too large: the limit is 4 MiB");
    assert_refused(
        CONQUEST,
        &[
            ("Quay", &"é".repeat(51), "15: a name has 1 to 100 bytes, and this one has 102"),
            ("=3", "=9999", "7: the bonuses may add up to at most 10000"),
        ],
    );
}

#[test]
fn a_long_file_name_is_cut_to_a_map_name() {
    let folder = Folder::new();
    let path = folder.save(&format!("a{}.map", "é".repeat(60)), CONQUEST);
    assert_eq!(read_map(&path).unwrap().map.name(), format!("a{}", "é".repeat(49)));
}

#[test]
fn a_message_stays_short() {
    let long = "x".repeat(100_000);
    for (text, from) in [(CONQUEST, "Heath\n"), (DOMINATION, "6 4 5"), (TOML, "bonus")] {
        assert!(read(edited(text, from, &long)).unwrap_err().len() < 300);
    }
}
