//! What `web/page.js` offers, where each function is described. A worker has none of these.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use web_sys::HtmlCanvasElement;

#[wasm_bindgen(js_namespace = page)]
extern "C" {
    pub fn canvas() -> HtmlCanvasElement;

    pub fn listen(
        on_drop: JsValue,
        on_link: JsValue,
        on_leaving_full_screen: JsValue,
        is_shortcut: JsValue,
        wake: JsValue,
    );

    #[wasm_bindgen(js_name = addHostedFile, catch)]
    pub fn add_hosted_file(address: &str) -> Result<String, JsValue>;

    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files(folders: bool, finish: JsValue);

    pub fn later(work: JsValue);

    #[wasm_bindgen(js_name = startJob)]
    pub fn start_job(activity: &str, job: &[u8], on_progress: JsValue, finish: JsValue) -> u32;

    #[wasm_bindgen(js_name = stopJob)]
    pub fn stop_job(id: u32);

    pub fn address() -> String;

    #[wasm_bindgen(js_name = carriedFile)]
    pub fn carried_file() -> Option<String>;

    #[wasm_bindgen(js_name = setTitle)]
    pub fn set_title(title: &str);

    #[wasm_bindgen(js_name = setFullScreen)]
    pub fn set_full_screen(is_on: bool);

    #[wasm_bindgen(js_name = hasClipboard)]
    pub fn has_clipboard() -> bool;

    #[wasm_bindgen(js_name = copyBySelecting)]
    pub fn copy_by_selecting(text: &str);

    #[wasm_bindgen(js_name = setState)]
    pub fn set_state(is_working: bool, has_unsaved_notes: bool);

    #[wasm_bindgen(js_name = wantsTexts)]
    pub fn wants_texts() -> bool;

    #[wasm_bindgen(js_name = takeTexts)]
    pub fn take_texts(json: &str);

    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(cause: &str);
}

#[wasm_bindgen]
extern "C" {
    /// How a worker ended. With neither field, it ran out of memory.
    pub type JobEnding;

    #[wasm_bindgen(method, getter)]
    pub fn output(this: &JobEnding) -> Option<Uint8Array>;

    #[wasm_bindgen(method, getter)]
    pub fn panic(this: &JobEnding) -> Option<String>;
}
