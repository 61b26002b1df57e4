//! A text as raw deflate in base64url, which is short and safe in a link.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

const BEST_COMPRESSION: u8 = 9;

pub fn pack_text(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(text.as_bytes(), BEST_COMPRESSION))
}

/// `None` if it is damaged, or unpacks to more than `most_bytes`.
pub fn unpack_text(packed: &str, most_bytes: usize) -> Option<String> {
    let deflated = URL_SAFE_NO_PAD.decode(packed.trim().trim_end_matches('=')).ok()?;
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, most_bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}
