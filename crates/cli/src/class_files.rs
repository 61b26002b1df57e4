//! Finds a class's files in the folders and the zips that a command is given.

use std::path::{Path, PathBuf};

use ndrange_import::unzipped;
use ndrange_protocol::ZippedFile;
use ndrange_text::{is_hidden, is_zip_name};

use crate::files::{decoded, read_text};

pub enum ClassFile {
    OnDisk(PathBuf),
    /// Its path starts with its zip's.
    Zipped(ZippedFile),
}

impl ClassFile {
    pub fn name(&self) -> String {
        match self {
            Self::OnDisk(path) => path.display().to_string(),
            Self::Zipped(file) => file.path.clone(),
        }
    }

    pub fn text(&self) -> Result<String, String> {
        match self {
            Self::OnDisk(path) => read_text(path),
            Self::Zipped(file) => file.bytes.clone().map(|bytes| decoded(&bytes)),
        }
    }
}

/// A folder or a zip stands for the files in it and in its folders, but for hidden ones.
pub fn files_in(path: &Path) -> Result<Vec<ClassFile>, String> {
    let cannot_read = |cause| format!("Cannot read {}: {cause}.", path.display());
    if !path.metadata().map_err(cannot_read)?.is_dir() {
        return Ok(file_or_zip(path.into()));
    }
    let mut files = Vec::new();
    let mut entries = Vec::new();
    for entry in path.read_dir().map_err(cannot_read)? {
        entries.push(entry.map_err(cannot_read)?);
    }
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries.iter().filter(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        // A link to a folder is not followed, since it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(&entry.path())?);
        } else {
            files.extend(file_or_zip(entry.path()));
        }
    }
    Ok(files)
}

/// A zip that cannot be read gets a row that says why.
fn file_or_zip(path: PathBuf) -> Vec<ClassFile> {
    let name = path.display().to_string();
    if !is_zip_name(&name) {
        return vec![ClassFile::OnDisk(path)];
    }
    let zip = std::fs::read(&path).map_err(|cause| format!("Cannot read {name}: {cause}."));
    match zip.and_then(|zip| unzipped(&zip)) {
        Ok(files) => {
            let within = |file: ZippedFile| ZippedFile { path: format!("{name}/{}", file.path), ..file };
            files.into_iter().map(within).map(ClassFile::Zipped).collect()
        }
        Err(cause) => vec![ClassFile::Zipped(ZippedFile { path: name, bytes: Err(cause) })],
    }
}
