//! Components that several places share.

mod buttons;
mod cell_canvas;
mod cell_view;
mod choices;
mod containers;
mod fields;
mod gestures;
mod markdown;
mod pen;
mod size_field;
mod sketch;
mod words;

pub use buttons::{Button, CopyButton, Link, ReloadButton, Suggestions};
pub use cell_canvas::{CellCanvas, ZoomButtons};
pub use cell_view::{CellView, Frame};
pub use choices::{Segmented, Select, SettingSelect, Tabs, index_in};
pub use containers::{Fold, Menu, Table};
pub use fields::{Checkbox, FileButton, SettingField, Slider, TextField};
pub use markdown::Markdown;
pub use pen::Pen;
pub use size_field::{LaunchSizes, SizeField};
pub use sketch::{RefusedLaunch, SketchFigure};
pub use words::{ApiName, InTerms, Lines, Listing, Mark, News, Prose, Ramp, Words, meaning_of};
