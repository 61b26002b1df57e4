//! Reads the files that a command is given.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// `-` is the standard input.
pub fn read_text(path: &Path) -> Result<String, String> {
    let name = path.display();
    let cannot_read = |cause| format!("Cannot read {name}: {cause}.");
    let reader: Box<dyn Read> = if path.to_str() == Some("-") {
        Box::new(std::io::stdin())
    } else if path.is_dir() {
        return Err(format!("{name} is a folder, where a file is needed."));
    } else {
        Box::new(File::open(path).map_err(cannot_read)?)
    };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("{name} is larger than the limit of 64 MiB."));
    }
    Ok(decoded(&bytes))
}

/// As the page does it: as UTF-8, unless the bytes start with a byte-order mark.
pub fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}
