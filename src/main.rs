//! The page.

#[cfg(target_arch = "wasm32")]
mod ui;

#[cfg(target_arch = "wasm32")]
fn main() {
    ui::start();
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    eprintln!("NDRange Lab is a web page. Run scripts/serve, or trunk serve.");
    std::process::ExitCode::FAILURE
}
