//! The viewer: the page's files, the films that it draws, and the two together in one HTML file.
//!
//! The page knows no rules. A film is made for one point of view, and holds nothing that may not
//! be seen from there, so no secret depends on the page hiding it.

mod export;
mod film;
mod page;
mod reel;
mod scene;
mod sitting;

pub(crate) use export::export;
pub(crate) use film::Film;
pub(crate) use page::{PageMode, file, index};
pub(crate) use sitting::Sitting;
