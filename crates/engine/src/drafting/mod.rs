//! Drafts an exercise from a kernel, and tries typical wrong answers on one that is written.

mod doubts;
mod exercise;
mod launch_fields;
mod launches;
mod mistakes;
mod starter;
mod trial;
