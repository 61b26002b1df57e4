//! A teacher's screens within Learn.

mod copies;

pub use copies::description_of;
