//! Invented place names. Every head ends in a consonant and every ending starts with a vowel.

use std::collections::HashSet;

use super::Rng;

const HEADS: [&str; 56] = [
    "Ald", "Amb", "Arv", "Bal", "Bel", "Bor", "Bran", "Cal", "Cas", "Cor", "Dal", "Dor", "Drav",
    "Eld", "Esk", "Fal", "Fen", "Gal", "Glen", "Gor", "Hal", "Hel", "Ild", "Ist", "Jar", "Jor",
    "Kar", "Kel", "Lan", "Lor", "Lum", "Mar", "Mel", "Mir", "Nar", "Nor", "Olm", "Ost", "Pel",
    "Pol", "Quen", "Rav", "Ros", "Sal", "Sel", "Sol", "Tal", "Thal", "Tor", "Ulm", "Val", "Ven",
    "Wes", "Yar", "Zan", "Zel",
];
const MIDDLES: [&str; 12] =
    ["ad", "am", "and", "av", "el", "em", "er", "ev", "il", "ol", "ov", "um"];
const TERRITORY_ENDINGS: [&str; 20] = [
    "a", "ar", "ay", "ath", "ek", "en", "eth", "ey", "ik", "in", "ir", "ish", "o", "ock", "on",
    "or", "oth", "ow", "und", "ur",
];
const CONTINENT_ENDINGS: [&str; 6] = ["ia", "ara", "esia", "ica", "ionia", "ora"];

/// Gives no name twice.
pub(super) struct Namer<'a> {
    rng: &'a mut Rng,
    taken: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub(super) fn new(rng: &'a mut Rng) -> Self {
        Self { rng, taken: HashSet::new() }
    }

    pub(super) fn territory(&mut self) -> String {
        self.name(&TERRITORY_ENDINGS)
    }

    pub(super) fn continent(&mut self) -> String {
        self.name(&CONTINENT_ENDINGS)
    }

    fn name(&mut self, endings: &[&str]) -> String {
        loop {
            let head = self.rng.pick(&HEADS);
            let middle = if self.rng.below(3) == 0 { self.rng.pick(&MIDDLES) } else { "" };
            let name = [head, middle, self.rng.pick(endings)].concat();
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
