use super::*;
use crate::risk::{Card, Picture, TerritoryId};

const CARDS: &str = "; a deck\n[cards]\nCannon 6\ncavalry 5\nInfantry 4\nInfantry 3\nCavalry 2\n\
                     Cannon 1\nwildcard\nWildcard\n\n[missions]\n0\t0 0\t1 2 0\tTake it all.\n";

fn read_beside(map: &str, cards: &[(&str, &str)]) -> Result<MapFile, String> {
    let folder = Folder::new();
    for (name, text) in cards {
        folder.save(name, text);
    }
    read_map(&folder.save("Isles.map", map)).map_err(|error| folder.shown(error))
}

#[test]
fn spelling_and_layout_do_not_matter() {
    assert_harmless(
        DOMINATION,
        &[
            ("[files]", "ver 2\n[files]"),
            ("[files]\npic isles_pic.png\n", ""),
            ("pic isles_pic.png", "crd absent.cards"),
            ("[countries]", "[Countries]  "),
            (" ", " \t "),
            ("_", " "),
            (" yellow", ""),
            ("#00aa55", "009955"),
            ("4 3 5 6", "4 3 ; by the ford\n04 5 6"),
        ],
    );
}

#[test]
fn numbers_need_not_count_from_one() {
    let text = "name Two\n[continents]\nC 1\n[borders]\n0 70\n70 0\n[countries]\n70 A 1\n0 B 1";
    let map = read(text).unwrap().map;
    let a = &map.territories()[0];
    assert_eq!((map.name(), &*a.name, a.position), ("Two", "A", None));
    assert_eq!(a.neighbours, [TerritoryId(1)]);
}

#[test]
fn repeated_names_are_made_distinct() {
    let renames = [("Cape_Wrath", "1"), ("Ford", "1"), ("Heath", "1"), ("Møn", "1_(North_Isle)")];
    let text = renames.iter().fold(DOMINATION.into(), |text: String, (a, b)| edited(&text, a, b));
    let file = read(text).unwrap();
    let names: Vec<_> = file.map.territories().iter().map(|t| t.name.as_str()).collect();
    assert_eq!(
        names,
        ["1 (North Isle) 1", "1 (North Isle)", "Tarn", "1 (Südland)", "1 (Südland) 5", "Quay"]
    );
    assert!(file.warnings[0].starts_with("repeated names are made distinct"));

    let map = read(edited(DOMINATION, "Südland", "north_isle")).unwrap().map;
    let names: Vec<_> = map.continents().iter().map(|c| c.name.as_str()).collect();
    assert_eq!(names, ["North Isle (1)", "north isle (2)"]);
}

#[test]
fn a_map_that_cannot_be_played_is_refused_with_its_line() {
    assert_refused(
        DOMINATION,
        &[
            ("6 4 5", "6 4 9", r#"24: unknown neighbour "9""#),
            ("6 4 5", "9 4 5", r#"24: unknown territory "9""#),
            ("6 4 5", "6 4 Heath", "24: expected borders"),
            ("Quay 2", "Quay 0", r#"16: unknown continent "0""#),
            ("Quay 2 90 160", "Quay 2 90", "16: expected a territory"),
            (
                "Quay 2 90 160",
                "Quay 2\n6 Pier 2",
                r#"17: duplicate territory "6" (first on line 16)"#,
            ),
            ("3 1 2 4\n4 3", "3 1 2\n4", r#"14: the map is disconnected: no borders join "Ford""#),
            ("North_Isle 2", "Isle 1 2", "7: expected a continent"),
            ("North_Isle 2", "North_Isle -2", "7: expected a continent"),
        ],
    );
}

#[test]
fn the_pictures_come_from_the_cards_file() {
    let naming = |name: &str| edited(DOMINATION, "pic isles_pic.png", &format!("crd {name}"));
    for file in [
        read_beside(DOMINATION, &[("Isles.cards", CARDS)]),
        read_beside(DOMINATION, &[("isles.CARDS", CARDS)]),
        read_beside(&naming("absent.cards"), &[("Isles.cards", CARDS)]),
        read_beside(&naming("Deck.cards"), &[("deck.cards", CARDS), ("Isles.cards", "")]),
        read_beside(&naming(r"C:\maps\deck.cards"), &[("deck.cards", CARDS)]),
    ] {
        let MapFile { map, warnings, .. } = file.unwrap();
        let first = Card { picture: Picture::Artillery, territory: Some(TerritoryId(0)) };
        let last = Card { picture: Picture::Wild, territory: None };
        assert_eq!((map.cards().len(), map.cards()[0], map.cards()[7]), (8, first, last));
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn a_map_cannot_name_a_file_in_another_folder() {
    let elsewhere = Folder::new();
    let setting = format!("crd {}", elsewhere.save("deck.cards", CARDS).display());
    let file = read(edited(DOMINATION, "pic isles_pic.png", &setting)).unwrap();
    assert_eq!(file.map.cards(), Card::usual_deck(6));
}

#[test]
fn an_odd_deck_gets_a_warning_and_a_wrong_one_a_refusal() {
    let with = |from, to| read_beside(DOMINATION, &[("Isles.cards", &edited(CARDS, from, to))]);
    let sound = with("; a deck", "").unwrap().map;
    for (from, to, difference) in [
        ("wildcard\nWildcard", "", "has 0 wild"),
        ("Wildcard", "wildcard\nwildcard", "has 3 wild"),
        ("Cannon 1", "Cannon 1\nInfantry 1", "has 1 repeated"),
        // The usual picture of the sixth territory is artillery too.
        ("Cannon 6", "", "has 1 missing"),
    ] {
        let odd = with(from, to).unwrap();
        assert_eq!(odd.map.cards(), sound.cards());
        assert!(odd.warnings[0].ends_with(difference), "{:?}", odd.warnings);
    }
    let none = with("[cards]", "").unwrap();
    assert_eq!(none.map.cards(), Card::usual_deck(6));
    assert!(none.warnings[0].contains("lists no [cards]"));

    assert_eq!(
        with("Cannon 6", "Cannon 7").unwrap_err(),
        r#"Isles.cards:3: unknown territory "7""#
    );
    assert!(
        with("Cannon 6", "Tank 6").unwrap_err().starts_with("Isles.cards:3: expected Infantry")
    );
    let huge = "wildcard\n".repeat(8193);
    let message = with("Cannon 6", &huge).unwrap_err();
    assert_eq!(message, "Isles.cards:8195: the deck is too large: the limit is 8192 cards");
}
