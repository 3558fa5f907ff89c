//! The types that the page is checked against, from those that it is sent.

use super::assert_current;
use super::schema::{Schemas, Shape};
use crate::report::standings::{History, PublicStandings, SeatChances, Standings};
use crate::web::TournamentSummary;

const HEADER: &str =
    "// Generated from the Rust types by `UPDATE_DOCS=1 cargo test --lib reference`.\n";

fn typescript(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(name) if name == "integer" => "number".into(),
        Shape::Scalar(text) | Shape::Constant(text) | Shape::Object(text) => text.clone(),
        Shape::List(item) => format!("Array<{}>", typescript(item)),
        Shape::Map(value) => format!("Record<string, {}>", typescript(value)),
        Shape::OneOf(shapes) => Vec::from_iter(shapes.iter().map(typescript)).join(" | "),
        Shape::Any => "unknown".into(),
    }
}

fn declarations() -> String {
    let mut types = Schemas::new();
    types.add::<TournamentSummary>();
    types.add::<PublicStandings>();
    types.add::<Standings>();
    types.add::<SeatChances>();
    types.add::<History>();
    let mut text = HEADER.to_owned();
    for object in types.into_objects() {
        text += &format!("\nexport interface {} {{\n", object.name);
        for key in &object.keys {
            let mark = if key.is_optional { "?" } else { "" };
            text += &format!("  {}{mark}: {};\n", key.name, typescript(&key.shape));
        }
        text += "}\n";
    }
    text
}

#[test]
fn the_pages_types_are_current() {
    assert_current("src/web/reports.d.ts", &declarations());
}
