//! What surrounds the four places: the masthead, banners, dialogs, and presenting.

mod banners;
mod dialogs;
mod help;
mod masthead;
mod page;
mod presenting;

pub use page::Page;
