//! Words for messages.

const MAX_SLIPS: usize = 2;

/// As in "1 game" and "2 games".
pub fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The known word that is most like a misspelt one.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(100).collect();
    let likeness = |candidate: &&str| strsim::jaro_winkler(&word, candidate);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// The same, but only if the two are so alike that one is probably a slip for the other.
pub fn misspelt<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(word, known).filter(|nearest| strsim::damerau_levenshtein(word, nearest) <= MAX_SLIPS)
}
