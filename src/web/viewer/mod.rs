//! The viewer: the page's files, the timelines that it draws, and the two together in one HTML file.
//!
//! The page knows no rules. A timeline is made for one point of view, and holds nothing that may not
//! be seen from there, so no secret depends on the page hiding it.

mod export;
mod frame_builder;
mod human_seat;
mod page;
mod scene;
mod timeline;
mod win_chances;

pub(crate) use export::export;
pub(crate) use human_seat::HumanSeat;
pub(crate) use page::{PageMode, file, files, index};
pub(crate) use timeline::Timeline;
pub(crate) use win_chances::can_estimate;
