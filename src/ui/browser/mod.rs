//! What the page needs from the browser, as plain functions.

pub mod boot;
pub mod dom;
pub mod files;
pub mod json;
pub mod network;
pub mod pictures;
pub mod storage;
pub mod timing;
