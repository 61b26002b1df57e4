//! Why there is no GPU, and what can help in this browser on this system.

use leptos::prelude::*;

use crate::ui::state::{ConnectionError, store};
use crate::ui::widgets::Button;

/// Where a browser leaves WebGPU off, updating it does not help.
fn remedy_for(user_agent: &str) -> Option<&'static str> {
    let has = |word: &str| user_agent.contains(word);
    if has("iPhone") || has("iPad") {
        Some("Every browser on an iPhone or an iPad gets WebGPU with iOS 26.")
    } else if has("Firefox") {
        Some(
            "Firefox switches WebGPU on only on Windows and on Apple-silicon Macs. Elsewhere, set dom.webgpu.enabled \
             in about:config, or use Chrome.",
        )
    } else if has("Macintosh") && !has("Chrome") {
        Some(
            "Safari has WebGPU only on macOS 26 or later, whatever its own version. Chrome and Edge have it on older \
             Macs too.",
        )
    } else if has("Linux") && !has("Android") {
        Some(
            "On Linux, Chrome leaves WebGPU off for many GPUs. In chrome://flags, enable “Unsafe WebGPU Support” and \
             “Vulkan”, and check that hardware acceleration is on in its settings.",
        )
    } else {
        None
    }
}

/// The cause, and the remedy.
fn words(trouble: &ConnectionError) -> (&'static str, String) {
    let remedy = remedy_for(&window().navigator().user_agent().unwrap_or_default());
    match trouble {
        ConnectionError::InsecureAddress => (
            "This page came over plain HTTP, where browsers switch WebGPU off.",
            "Open it over HTTPS, or on localhost.".into(),
        ),
        ConnectionError::NoWebGpu => {
            ("This browser has no WebGPU.", remedy.unwrap_or("Try a current Chrome or Edge.").into())
        }
        ConnectionError::NoAdapter => (
            "This browser has WebGPU, but offers no GPU adapter.",
            remedy.unwrap_or("Switch on hardware acceleration in its settings, or update the graphics driver.").into(),
        ),
        ConnectionError::NoAnswer => ("The GPU has not answered.", "Try again, or restart the browser.".into()),
        ConnectionError::NoDevice(answer) => (
            "The adapter gave no device. It may be busy, or this browser may have rejected a WebGPU limit.",
            format!("Update the browser, or close other tabs that use the GPU. It said: {answer}"),
        ),
        ConnectionError::LostTwice => (
            "The GPU device was lost a second time.",
            "The page waits for you, since repeated resets can upset a graphics driver.".into(),
        ),
    }
}

#[component]
pub fn Advice(trouble: ConnectionError) -> impl IntoView {
    let connection = store().connection;
    let (cause, remedy) = words(&trouble);
    let may_pass = !matches!(trouble, ConnectionError::InsecureAddress | ConnectionError::NoWebGpu);
    view! {
        <b>{cause}</b>
        {format!(" {remedy} ")}
        {may_pass.then(|| view! {
            <Button class="link" on_press=move || connection.retry()>"Try the GPU again"</Button>
        })}
    }
}
