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

/// A bar for each value, from the bottom of `range` to its top, or else from the least to the greatest.
pub(crate) fn sparkline(values: &[f64], range: Option<(f64, f64)>) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let spanned = |(least, most): (f64, f64), &value: &f64| (least.min(value), most.max(value));
    let (least, most) = range.unwrap_or_else(|| values.iter().fold((f64::MAX, f64::MIN), spanned));
    let bar = |value: &f64| BARS[(((value - least) / (most - least) * 8.0) as usize).min(7)];
    values.iter().map(bar).collect()
}
