//! Code: the visitor's kernel beside its result. Learn borrows its parts.

mod arguments;
mod buffer_picture;
mod bugs;
mod codemirror;
mod counts;
mod definitions;
mod diagram;
mod editor;
mod gallery;
mod item_field;
mod kernel_list;
mod notes;
mod number_fields;
mod numbers;
mod output;
mod place;
mod remarks;
mod request_figure;
mod results;
mod stepper;
mod sweep;
mod timings;
mod touches;
mod wgsl;

pub use arguments::Arguments;
pub use buffer_picture::{BufferPicture, Drawn};
pub use counts::Counts;
pub use editor::Editor;
pub use gallery::Gallery;
pub use kernel_list::{KernelList, SavedStatus, edited_text};
pub use place::Code;
pub use results::{Results, Tab};
pub use timings::Timings;
pub use touches::Touches;
