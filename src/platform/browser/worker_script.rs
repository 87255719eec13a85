//! What `web/worker.js` offers, where each function is described.

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[wasm_bindgen(js_namespace = worker)]
extern "C" {
    pub fn activity() -> String;

    pub fn job() -> Vec<u8>;

    #[wasm_bindgen(catch)]
    pub fn read(path: &str, offset: f64, buffer: &mut [u8]) -> Result<usize, JsValue>;

    #[wasm_bindgen(js_name = reportProgress)]
    pub fn report_progress(fraction: f32);

    pub fn viewer() -> String;

    pub fn download(file_name: &str, bytes: &[u8]);

    pub fn finish(output: &[u8]);

    pub fn fail(panic: &str);
}

/// Whether this copy of the program runs in a worker, and not in the page itself.
pub fn is_in_worker() -> bool {
    web_sys::window().is_none()
}
