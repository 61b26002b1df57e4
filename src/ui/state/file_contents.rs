//! Tells a data file from code, and makes it ready for the worker.

use ndrange_experiment::{FileContents, ReadChoice, has_too_many_pixels, shrunk_size};
use ndrange_values::Bytes;
use web_sys::File;

use crate::ui::browser::files::{FILE_TOO_LARGE, MAX_FILE_BYTES, UNREADABLE_FILE, bytes_of, text_of};
use crate::ui::browser::pictures::{decoded, pixels_of};

fn ends_in(file: &File, endings: &[&str]) -> bool {
    let name = file.name().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn is_picture(file: &File) -> bool {
    file.type_().starts_with("image/") || ends_in(file, &[".png", ".ppm", ".pgm", ".pnm"])
}

/// By its name and its type alone. Other text may still be a table.
pub fn is_data(file: &File) -> bool {
    is_picture(file) || ends_in(file, &[".csv", ".tsv", ".npy"])
}

pub async fn contents_of(file: &File, choices: &[ReadChoice]) -> Result<FileContents, &'static str> {
    if file.size() > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE);
    }
    let start = file.slice_with_i32_and_i32(0, 3).map_err(|_| UNREADABLE_FILE)?;
    let start = bytes_of(&start).await.ok_or(UNREADABLE_FILE)?.to_vec();
    let is_npy_or_png = start == b"\x93NU" || start == b"\x89PN";
    let is_netpbm = matches!(start[..], [b'P', b'1'..=b'7', b' ' | b'\n' | b'\r' | b'\t']);
    if is_npy_or_png || is_netpbm {
        return Ok(FileContents::Binary(Bytes::from_array(bytes_of(file).await.ok_or(UNREADABLE_FILE)?)));
    }
    let Some(mut picture) = decoded(file, None).await else {
        if file.type_().starts_with("image/") {
            return Err(
                "The browser cannot decode this picture. It may be damaged, or of a kind that it does not know.",
            );
        }
        return text_of(file).await.map(FileContents::Text).ok_or(UNREADABLE_FILE);
    };
    let divisor = ReadChoice::divisor(choices);
    let size = shrunk_size([picture.width(), picture.height()], divisor);
    if has_too_many_pixels(size) {
        return Ok(FileContents::Oversized(size));
    }
    if divisor > 1 {
        picture = decoded(&picture, Some(size)).await.ok_or(UNREADABLE_FILE)?;
    }
    Ok(FileContents::Pixels(size, pixels_of(&picture).ok_or(UNREADABLE_FILE)?.into()))
}
