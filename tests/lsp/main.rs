//! `cuewire lsp`, driven over its pipes. `tests/neovim` drives it with a real editor.

#[path = "../common/mod.rs"]
mod common;
mod completion;
mod diagnostics;
mod editor;
mod navigation;
mod protocol;
mod renaming;
