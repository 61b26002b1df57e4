//! Makes an address as short as it can be, and draws its QR code.

use ndrange_experiment::{Experiment, Key, pack_text};
use ndrange_protocol::ShortLink;
use qrcodegen::{QrCode, QrCodeEcc};

pub fn shorten(address: String) -> ShortLink {
    let address = with_source_packed(&address).filter(|packed| packed.len() < address.len()).unwrap_or(address);
    let Ok(code) = QrCode::encode_text(&address, QrCodeEcc::Low) else {
        return ShortLink { address, qr_size: 0, qr_path: String::new() };
    };
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let qr_path = modules.filter(|&(x, y)| code.get_module(x, y)).map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
    ShortLink { address, qr_size: code.size() as u32, qr_path }
}

fn with_source_packed(address: &str) -> Option<String> {
    let (page, link) = address.split_once('#')?;
    let experiment = Experiment::from_link(link);
    // A lesson step's own source would win over a packed one.
    let source = Some(experiment.get(Key::Source))
        .filter(|source| !source.is_empty() && experiment.get(Key::Lesson).is_empty())?;
    let packed = pack_text(source);
    let mut experiment = experiment.without(&[Key::Source]);
    experiment.set(Key::SourceZ, packed);
    Some(format!("{page}#{}", experiment.link()))
}
