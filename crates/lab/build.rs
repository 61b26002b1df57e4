//! Lists the `.txt` files of `lessons/` and `exercises/` in name order, so that a new one needs no new code.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    for folder in ["lessons", "exercises"] {
        let path = format!("../../{folder}");
        println!("cargo::rerun-if-changed={path}");
        let mut files: Vec<_> =
            std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
        files.sort();
        let include = |file: &PathBuf| format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?})),");
        let list = format!("&[{}]", files.iter().map(include).collect::<String>());
        std::fs::write(
            PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join(format!("{folder}.rs")),
            list,
        )?;
    }
    Ok(())
}
