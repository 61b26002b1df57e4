//! Components that several places share.

mod buttons;
mod choices;
mod containers;
mod fields;
mod gestures;
mod markdown;
mod pen;
mod sheet;
mod sheet_canvas;
mod size_field;
mod words;

pub use buttons::{Button, CopyButton, Link, Suggestions};
pub use choices::{Segmented, Select, SettingSelect, Tabs, place_in};
pub use containers::{Fold, Menu, Table};
pub use fields::{Checkbox, FileButton, SettingField, Slider, TextField};
pub use markdown::Markdown;
pub use pen::Pen;
pub use sheet::{Frame, Sheet};
pub use sheet_canvas::{SheetCanvas, ZoomButtons};
pub use size_field::{LaunchSizes, SizeField};
pub use words::{ApiName, InTerms, Lines, Listing, Mark, News, Prose, Ramp, Words, meaning_of};
