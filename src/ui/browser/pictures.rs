//! Decoding pictures. Unless it is told not to, a browser corrects colours and multiplies them by alpha.

use js_sys::{JSON, Promise};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageBitmap};

// These are WebGL's constants.
const TEXTURE_2D: u32 = 0x0de1;
const RGBA: u32 = 0x1908;
const UNSIGNED_BYTE: u32 = 0x1401;
const FRAMEBUFFER: u32 = 0x8d40;
const COLOR_ATTACHMENT0: u32 = 0x8ce0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = createImageBitmap)]
    fn create_image_bitmap(source: &JsValue, options: &JsValue) -> Result<Promise, JsValue>;

    type WebGl;
    #[wasm_bindgen(method, js_name = createTexture)]
    fn create_texture(this: &WebGl) -> JsValue;
    #[wasm_bindgen(method, js_name = bindTexture)]
    fn bind_texture(this: &WebGl, target: u32, texture: &JsValue);
    #[wasm_bindgen(method, js_name = texImage2D)]
    fn upload(this: &WebGl, target: u32, level: u32, stored_as: u32, format: u32, ty: u32, picture: &ImageBitmap);
    #[wasm_bindgen(method, js_name = createFramebuffer)]
    fn create_framebuffer(this: &WebGl) -> JsValue;
    #[wasm_bindgen(method, js_name = bindFramebuffer)]
    fn bind_framebuffer(this: &WebGl, target: u32, framebuffer: &JsValue);
    #[wasm_bindgen(method, js_name = framebufferTexture2D)]
    fn attach(this: &WebGl, target: u32, attachment: u32, texture_target: u32, texture: &JsValue, level: u32);
    #[wasm_bindgen(method, js_name = readPixels)]
    fn read_pixels(this: &WebGl, x: u32, y: u32, width: u32, height: u32, format: u32, ty: u32, into: &mut [u8]);
    #[wasm_bindgen(method, js_name = getError)]
    fn error(this: &WebGl) -> u32;
}

/// `source` is a file or a picture, and `size` the one to scale it to.
/// `None` if the browser does not take it for a picture.
pub async fn decoded(source: &JsValue, size: Option<[u32; 2]>) -> Option<ImageBitmap> {
    let mut options = String::from(r#"{"colorSpaceConversion":"none","premultiplyAlpha":"none""#);
    if let Some([width, height]) = size {
        options += &format!(r#","resizeWidth":{width},"resizeHeight":{height},"resizeQuality":"high""#);
    }
    let picture = create_image_bitmap(source, &JSON::parse(&(options + "}")).ok()?).ok()?;
    Some(JsFuture::from(picture).await.ok()?.unchecked_into())
}

/// A context of this kind, on a new canvas of the picture's size.
fn context_for<Context: JsCast>(picture: &ImageBitmap, kind: &str) -> Option<Context> {
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    canvas.set_width(picture.width());
    canvas.set_height(picture.height());
    Some(canvas.get_context(kind).ok()??.unchecked_into())
}

/// RGBA, row by row.
pub fn pixels_of(picture: &ImageBitmap) -> Option<Vec<u8>> {
    let context: CanvasRenderingContext2d = context_for(picture, "2d")?;
    context.draw_image_with_image_bitmap(picture, 0.0, 0.0).ok()?;
    let rgba = context.get_image_data(0.0, 0.0, picture.width().into(), picture.height().into()).ok()?.data().0;
    if rgba.chunks(4).all(|pixel| pixel[3] == u8::MAX) {
        return Some(rgba);
    }
    // That canvas has rounded the colours of pixels that are not opaque.
    pixels_by_webgl(picture).or(Some(rgba))
}

fn pixels_by_webgl(picture: &ImageBitmap) -> Option<Vec<u8>> {
    let gl: WebGl = context_for(picture, "webgl")?;
    let texture = gl.create_texture();
    gl.bind_texture(TEXTURE_2D, &texture);
    gl.upload(TEXTURE_2D, 0, RGBA, RGBA, UNSIGNED_BYTE, picture);
    gl.bind_framebuffer(FRAMEBUFFER, &gl.create_framebuffer());
    gl.attach(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, &texture, 0);
    let mut rgba = vec![0; 4 * (picture.width() * picture.height()) as usize];
    gl.read_pixels(0, 0, picture.width(), picture.height(), RGBA, UNSIGNED_BYTE, &mut rgba);
    (gl.error() == 0).then_some(rgba)
}
