//! The page and one game in a single HTML file that opens from disk.

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::page_files::{PageMode, files, index_with};
use crate::game::Replay;

const DEFLATE_LEVEL: u8 = 3;

/// Whatever users wrote is in Base64, so that none of it can be read as markup. The caller strips
/// what is private.
pub(crate) fn export(replay: &Replay) -> Result<String> {
    let mut head = String::from(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
         script-src data: 'unsafe-inline'; style-src data:; img-src data:\">\n",
    );
    let mut imports = serde_json::Map::new();
    for file in files() {
        let path = file.path().to_string_lossy();
        let text = file.contents_utf8().unwrap_or_default();
        match path.rsplit_once('.') {
            Some((_, "js")) => {
                let url = data_url("text/javascript", &with_bare_imports(&path, text));
                imports.insert(format!("page/{path}"), url.into());
            }
            // style.css only imports the others.
            Some((_, "css")) if path != "style.css" => {
                head +=
                    &format!("<link rel=\"stylesheet\" href=\"{}\">\n", data_url("text/css", text));
            }
            Some((_, "json")) => {
                head += &embedded_response(&format!("page/{path}"), text.as_bytes())
            }
            _ => {}
        }
    }
    head += &embedded_response("api/v1/replay", &replay.timeline(None)?.to_json());
    for seat in replay.seats() {
        let timeline = replay.timeline(Some(seat.index()))?;
        head += &embedded_response(&format!("api/v1/replay?seat={seat}"), &timeline.to_json());
    }
    let map = serde_json::json!({ "imports": imports });
    head += &format!("<script type=\"importmap\">{map}</script>\n");
    head += "<script type=\"module\">import \"page/main.js\";</script>";
    Ok(index_with(PageMode::Replay, &head))
}

fn data_url(media_type: &str, text: &str) -> String {
    format!("data:{media_type};charset=utf-8;base64,{}", BASE64.encode(text))
}

/// A `data:` module can import nothing by a relative path. The page's folders are one deep.
fn with_bare_imports(path: &str, source: &str) -> String {
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    source
        .replace("from \"../", "from \"page/")
        .replace("from \"./", &format!("from \"page/{folder}"))
}

/// What the page would otherwise fetch from `url`.
fn embedded_response(url: &str, json: &[u8]) -> String {
    let packed = BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, DEFLATE_LEVEL));
    format!("<script type=\"text/plain\" data-url=\"{url}\">{packed}</script>\n")
}
