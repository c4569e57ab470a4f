//! The page's files, which are built into the program.

use super::http::Response;

macro_rules! embedded {
    ($($name:literal,)*) => {
        &[$((concat!("/", $name), include_str!(concat!("../../editor/src/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "api.js",
    "canvas/board.js",
    "canvas/boards.js",
    "canvas/gestures.js",
    "canvas/inset.js",
    "canvas/marks.js",
    "canvas/paint.js",
    "canvas/picture.js",
    "canvas/theme.js",
    "canvas/tips.js",
    "commands.js",
    "dom.js",
    "editing/clipboard.js",
    "editing/create.js",
    "editing/fields.js",
    "editing/inputs.js",
    "editing/moving.js",
    "editing/offers.js",
    "editing/palette.js",
    "editing/renaming.js",
    "editing/selected.js",
    "editing/stacks.js",
    "editing/wiring.js",
    "icon.svg",
    "index.html",
    "links.js",
    "main.js",
    "model/file.js",
    "model/graph.js",
    "model/kept.js",
    "model/project.js",
    "model/sync.js",
    "model/values.js",
    "panels/drawer.js",
    "panels/frame.js",
    "panels/inspector.js",
    "panels/new-graph.js",
    "panels/settings.js",
    "panels/sidebar.js",
    "popups.js",
    "running/controls.js",
    "running/force.js",
    "running/game.js",
    "running/overlay.js",
    "signals.js",
    "style.css",
    "versions/compare.js",
    "versions/conflicts.js",
    "versions/saving.js",
];

pub(super) fn file(path: &str) -> Option<Response> {
    let (name, text) = FILES.iter().find(|(name, _)| *name == if path == "/" { "/index.html" } else { path })?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "text/javascript",
    };
    Some(Response::ok(content_type, text.as_bytes()))
}
