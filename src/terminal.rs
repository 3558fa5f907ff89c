//! Text for a terminal.

/// Whether a character could rewrite a terminal, start a line or reorder one.
pub(crate) fn is_unsafe(c: char) -> bool {
    let sets_direction = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_line = matches!(c, '\u{2028}' | '\u{2029}');
    sets_direction || breaks_line || (c.is_control() && c != '\n' && c != '\t')
}

/// As in 950, 12.3k or 4.56M.
pub(crate) fn large_number(number: f64) -> String {
    match number {
        ..1e3 => format!("{number:.0}"),
        ..1e6 => format!("{:.1}k", number / 1e3),
        _ => format!("{:.2}M", number / 1e6),
    }
}
