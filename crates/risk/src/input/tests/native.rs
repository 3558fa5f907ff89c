use super::*;
use crate::risk::{Map, Picture, TerritoryId};

#[test]
fn the_classic_file_is_the_classic_map() {
    let file = read_map(&in_crate("data/classic.toml")).unwrap();
    assert_eq!((&file.map, file.warnings), (&*Map::classic(), vec![]));
}

#[test]
fn the_example_in_the_manual_reads_cleanly() {
    let manual = include_str!("../../../../../docs/maps.md");
    let (_, rest) = manual.split_once("```toml").unwrap();
    let file = read(rest.split_once("```").unwrap().0).unwrap();
    assert_eq!((file.map.territories().len(), file.warnings), (3, vec![]));
}

#[test]
fn spelling_and_layout_do_not_matter() {
    assert_harmless(
        TOML,
        &[
            ("continent = \"Südland\"", "continent = \" SÜDLAND \""),
            ("[\"Cape Wrath\"", "[\"cape_wrath\""),
            ("name = \"Ford\"", "name = \" Ford \""),
            ("[50, 120]", "[50.0, 120.3]"),
            ("[[territory]]", "  [[ territory ]] # one more"),
        ],
    );
}

#[test]
fn tables_may_be_inline_and_names_bare_numbers() {
    let text = "continent = [{ name = 1, bonus = 0 }]\nterritory = [\n\
                { name = 1, continent = '1', borders = [2, '2', 1], card = 'Artillery' },\n\
                { name = '2', continent = 1, borders = [] },\n]";
    let MapFile { map, warnings, .. } = read(text).unwrap();
    assert_eq!((&*map.territories()[0].name, map.territories()[0].position), ("1", None));
    assert_eq!(map.neighbours(TerritoryId(0)), [TerritoryId(1)]);
    let pictures: Vec<_> = map.cards().iter().map(|card| card.picture).collect();
    assert_eq!(pictures, [Picture::Artillery, Picture::Cavalry, Picture::Wild, Picture::Wild]);
    for oddity in ["one-way borders are kept", "borders from a territory to itself", "repeated"] {
        assert!(warnings.iter().any(|w| w.starts_with(oddity) && w.ends_with("(line 3)")));
    }
}

#[test]
fn a_map_that_cannot_be_played_is_refused_with_its_line() {
    let last = "position = [90, 160]";
    let island =
        format!("{last}\n[[territory]]\nname = 'Skye'\ncontinent = 'Südland'\nborders = []");
    assert_refused(
        TOML,
        &[
            ("\"Ford\", \"Heath\"]", "\n\"Ford\",\n\"Heth\"]", r#"44: unknown neighbour "Heth""#),
            (last, &island, "45: the map is disconnected"),
            (last, "postion = [1, 2]", "43: unknown key \"postion\"; the nearest is `position`"),
            (last, "position = [1, 2, 3]", "43: position is [X, Y]"),
            (last, "position = [1, nan]", "43: position is [X, Y]"),
            (last, "card = 'wild'", "43: card is infantry, cavalry or artillery, not \"wild\""),
            ("bonus = 2", "", "1: the key `bonus` is missing"),
            ("bonus = 3", "bonus = -3", "7: invalid value"),
            (
                "[[territory]]",
                "[[territories]]",
                "9: unknown key \"territories\"; the nearest is `territory`",
            ),
        ],
    );
}
