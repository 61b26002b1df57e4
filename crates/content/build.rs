//! Has this crate built again when `content/` gains a file. Cargo itself watches only the files that it has built in.

fn main() {
    println!("cargo::rerun-if-changed=../../content");
}
