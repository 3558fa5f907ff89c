//! The viewer: the page's files, and those together with one game in a single HTML file.

mod export;
mod page;

pub(crate) use export::export;
pub(crate) use page::{PageMode, file, files, index};
