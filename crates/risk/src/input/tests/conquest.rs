//! Conquest's format, and through it the checks that all formats share.

use super::*;
use crate::risk::TerritoryId;

fn warnings(from: &str, to: &str) -> Vec<String> {
    read(edited(CONQUEST, from, to)).unwrap().warnings
}

#[test]
fn reads_what_the_file_says() {
    let map = read(CONQUEST).unwrap().map;
    let ford = &map.territories()[3];
    assert_eq!((map.name(), &*ford.name, ford.position), ("Isles", "Ford", Some((50, 120))));
    assert_eq!(ford.neighbours, [2, 4, 5].map(TerritoryId));
    assert_eq!((&*map[ford.continent].name, map[ford.continent].bonus), ("Südland", 3));
}

#[test]
fn spelling_and_layout_do_not_matter() {
    assert_harmless(
        CONQUEST,
        &[
            ("[Map]", "Made for a rainy day\n[Map]"),
            ("[Map]\nimage=isles.bmp\nwrap=no\n", ""),
            ("[Territories]", " [ TERRITORIES ] ; six"),
            ("Ford,50,120", "; the south\n[Territories]\nFord,50,120"),
            (",Südland,", ",SÜDLAND,"),
            (",Südland,", ",Su\u{308}dland,"),
            (",Cape Wrath", ",cape  wrath"),
            (",", " ,\u{a0}"),
            ("=", " = "),
            ("Ford,Heath\n", "Ford,,Heath,,,"),
            ("Ford,50,120", "Ford,50.2,119.9"),
        ],
    );
}

#[test]
fn coordinates_may_be_absent_blank_or_all_zero() {
    for between in [",", ",,,", ",0,0,"] {
        let text = format!("[Continents]\nC=1\n[Territories]\nA{between}C,B\nB{between}C,A");
        let map = read(text).unwrap().map;
        assert!(map.territories().iter().all(|t| t.position.is_none() && t.neighbours.len() == 1));
    }
    let map = read(edited(CONQUEST, "Ford,50,120", "Ford")).unwrap().map;
    assert_eq!(
        (map.territories()[2].position, map.territories()[3].position),
        (Some((50, 50)), None)
    );
}

#[test]
fn numeric_names_are_not_taken_for_coordinates() {
    let map_of =
        |lines: &str| read(format!("[Continents]\n1=1\n3=1\n[Territories]\n{lines}")).unwrap().map;
    let bare = map_of("1,1,2,3\n2,1,1\n3,3,1");
    assert_eq!(bare.territories()[0].neighbours, [1, 2].map(TerritoryId));
    let placed = map_of("1,1,5,1,2,3\n2,1,6,1,1\n3,3,7,3,1");
    assert_eq!(placed.territories()[0].neighbours, [1, 2].map(TerritoryId));
    assert_eq!(placed.territories()[0].position, Some((1, 5)));
}

#[test]
fn repeated_borders_and_borders_to_oneself_are_dropped() {
    let file = read(edited(CONQUEST, "Ford,Heath", "Ford,Quay,Heath,FORD")).unwrap();
    assert_eq!(file.map, read(CONQUEST).unwrap().map);
    assert_eq!(
        file.warnings,
        [
            r#"borders from a territory to itself are dropped: "Quay" (line 15)"#,
            r#"repeated borders count once: "Quay" to "Ford" (line 15)"#,
        ]
    );
    assert!(warnings("Ford,Heath", &"Ford,Heath,".repeat(5))[0].ends_with("and 5 more"));
}

#[test]
fn one_way_borders_are_kept() {
    let file = read(edited(CONQUEST, "Ford,Heath", "Ford,Heath,Møn")).unwrap();
    assert_eq!(file.map.neighbours(TerritoryId(5)), [3, 4, 1].map(TerritoryId));
    assert_eq!(file.map.neighbours(TerritoryId(1)), [0, 2].map(TerritoryId));
    assert_eq!(file.warnings, [r#"one-way borders are kept: "Quay" to "Møn" (line 15)"#]);

    let unreached = r#"one-way borders leave these out of reach from "Tarn": "Quay" (line 15)"#;
    assert_eq!(warnings(",Quay", "")[1..], [unreached]);
    let trapped = r#"one-way borders leave "Tarn" out of reach from these: "Quay" (line 15)"#;
    assert_eq!(warnings(",Ford,Heath", "")[1..], [trapped]);
}

#[test]
fn empty_and_split_continents_are_kept() {
    let empty = r#"empty continents pay nobody: "Atlantis" (line 8)"#;
    assert_eq!(warnings("=3\n", "=3\nAtlantis=9\n"), [empty]);
    let split = r#"continents are split in parts: "North Isle" (line 6)"#;
    assert_eq!(warnings("90,160,Südland", "90,160,North Isle"), [split]);
}

#[test]
fn a_map_that_cannot_be_played_is_refused_with_its_line() {
    assert_refused(
        CONQUEST,
        &[
            ("Ford,Heath", "Ford,Heth", r#"15: unknown neighbour "Heth" (the nearest is "Heath")"#),
            (
                "120,Südland",
                "120,Sudland",
                r#"13: unknown continent "Sudland" (the nearest is "Süd"#,
            ),
            ("Quay,90", "HEATH,90", r#"13: unknown neighbour "Quay""#),
            (
                "Südland=3",
                "Südland=3\nnorth isle=1",
                r#"8: duplicate continent "north isle" (first"#,
            ),
            (
                "Ford,Heath\n",
                "Ford,Heath\nTarn,Südland",
                r#"16: duplicate territory "Tarn" (first on line 12)"#,
            ),
            (
                "Ford,Heath\n",
                "Ford,Heath\nSkye,Südland",
                r#"16: the map is disconnected: no borders join "Skye""#,
            ),
            ("Ford,Heath\n", "Ford,Heath\nSkye,1,2", "16: expected a territory"),
            ("Ford,Heath\n", "Ford,Heath\nSkye", "16: expected a territory"),
            ("Quay,90", ",90", "15: a name has 1 to 100 bytes"),
            ("=3", "=-3", "7: expected a continent"),
            ("=3", "", "7: expected a continent"),
            ("[Territories]", "[Lands]", " this is not a map"),
        ],
    );
    assert_eq!(read(" \n").unwrap_err(), "Isles.map: the file is empty");
    let lonely = read("[Continents]\nC=1\n[Territories]\nA,C").unwrap_err();
    assert_eq!(lonely, "Isles.map: a map has 2 to 4096 territories, and this one has 1");
}

#[test]
fn a_refusal_names_up_to_three_faults() {
    let message =
        read(edited(CONQUEST, "Südland=", "Sud=").replace("Wrath,Møn", "Wrath,7")).unwrap_err();
    assert_eq!(
        message,
        "Isles.map:12: unknown neighbour \"7\"; \
         line 13: unknown continent \"Südland\" (the nearest is \"Sud\"); \
         line 14: unknown continent \"Südland\" (the nearest is \"Sud\")"
    );
}
