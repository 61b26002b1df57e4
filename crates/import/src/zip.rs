//! The files in a zip, as a learning platform hands out a class's work.

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use ndrange_protocol::ZippedFile;
use ndrange_text::{is_hidden, is_zip_name};
use ndrange_values::crc32;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

/// For all files together, once they are unpacked.
const MAX_UNPACKED_BYTES: usize = 256 << 20;
const MAX_ONE_FILE_BYTES: u64 = 16 << 20;
/// A student may hand in a zip, which the platform then puts into its own.
const MAX_DEPTH: u32 = 2;
const DAMAGED: &str = "The zip is damaged or cut short.";
const ONE_TOO_LARGE: &str = "The file is larger than the limit of 16 MiB for one in a zip.";
const TOO_LARGE: &str = "The zip holds more than the limit of 256 MiB. Unpack it, and give its folder.";

/// In the order of the zip. Hidden files are left out. The error is a sentence for the visitor.
pub fn unzipped(zip: &[u8]) -> Result<Vec<ZippedFile>, String> {
    let mut unpacking = Unpacking { files: Vec::new(), bytes: 0 };
    unpacking.add(zip, "", 1)?;
    if unpacking.files.is_empty() {
        return Err("The zip is empty.".into());
    }
    Ok(unpacking.files)
}

struct Unpacking {
    files: Vec<ZippedFile>,
    bytes: usize,
}

impl Unpacking {
    fn add(&mut self, zip: &[u8], folder: &str, depth: u32) -> Result<(), &'static str> {
        let archive = ZipArchive::from_slice(zip).map_err(|_| DAMAGED)?;
        let mut entries = archive.entries();
        while let Some(entry) = entries.next_entry().map_err(|_| DAMAGED)? {
            let path = folder.to_owned() + &String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            if path.ends_with('/') || is_hidden(&path) {
                continue;
            }
            let size = entry.uncompressed_size_hint();
            self.bytes += if size > MAX_ONE_FILE_BYTES { 0 } else { size as usize };
            if self.bytes > MAX_UNPACKED_BYTES {
                return Err(TOO_LARGE);
            }
            let bytes = match contents(&archive, &entry) {
                Ok(inner) if is_zip_name(&path) && depth < MAX_DEPTH => {
                    match self.add(&inner, &format!("{path}/"), depth + 1) {
                        Ok(()) => continue,
                        Err(cause) => Err(cause),
                    }
                }
                bytes => bytes,
            };
            self.files.push(ZippedFile { path, bytes: bytes.map_err(String::from) });
        }
        Ok(())
    }
}

fn contents(archive: &ZipSliceArchive<&[u8]>, entry: &ZipFileHeaderRecord) -> Result<Vec<u8>, &'static str> {
    if entry.flags().is_encrypted() {
        return Err("The file has a password in its zip. Unpack it first.");
    }
    let size = entry.uncompressed_size_hint();
    if size > MAX_ONE_FILE_BYTES {
        return Err(ONE_TOO_LARGE);
    }
    let packed = archive.get_entry(entry.wayfinder()).map_err(|_| DAMAGED)?.data();
    let bytes = match entry.compression_method() {
        CompressionMethod::STORE => packed.get(..size as usize).ok_or(DAMAGED)?.to_vec(),
        CompressionMethod::DEFLATE => decompress_to_vec_with_limit(packed, size as usize).map_err(|_| DAMAGED)?,
        _ => return Err("The file is packed in a way that NDRange Lab does not read. Unpack its zip first."),
    };
    if crc32(&bytes) == entry.crc32() { Ok(bytes) } else { Err(DAMAGED) }
}
