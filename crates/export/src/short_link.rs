//! Makes an address as short as it can be, and draws its QR code.

use ndrange_experiment::{Experiment, Key, pack_text};
use ndrange_protocol::ShortLink;
use qrcodegen::{QrCode, QrCodeEcc};

pub fn shorten(address: String) -> ShortLink {
    let address = match with_source_packed(&address) {
        Some(packed) if packed.len() < address.len() => packed,
        _ => address,
    };
    match QrCode::encode_text(&address, QrCodeEcc::Low) {
        Ok(code) => ShortLink { address, qr_size: code.size() as u32, qr_path: svg_path(&code) },
        // It is too long for a QR code.
        Err(_) => ShortLink { address, qr_size: 0, qr_path: String::new() },
    }
}

/// One unit square for each dark module.
fn svg_path(code: &QrCode) -> String {
    let mut path = String::new();
    for y in 0..code.size() {
        for x in 0..code.size() {
            if code.get_module(x, y) {
                path += &format!("M{x} {y}h1v1h-1z");
            }
        }
    }
    path
}

fn with_source_packed(address: &str) -> Option<String> {
    let (page, link) = address.split_once('#')?;
    let experiment = Experiment::from_link(link);
    let source = experiment.get(Key::Source);
    // A lesson step's own source would win over a packed one.
    if source.is_empty() || !experiment.get(Key::Lesson).is_empty() {
        return None;
    }
    let packed = pack_text(source);
    let mut experiment = experiment.without(&[Key::Source]);
    experiment.set(Key::SourceZ, packed);
    Some(format!("{page}#{}", experiment.link()))
}
