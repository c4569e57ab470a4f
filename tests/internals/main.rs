//! The compiler's own parts. The modules that have unit tests are compiled here, so that the rest is not built twice.

/// All that `document` needs of it.
#[path = "../../src/diagnostic/characters.rs"]
mod diagnostic;
#[allow(dead_code, unused_imports)]
#[path = "../../src/digraph.rs"]
mod digraph;
#[allow(dead_code, unused_imports)]
#[path = "../../src/document/mod.rs"]
mod document;

#[path = "../common/mod.rs"]
mod common;
mod formatter;
mod fuzzer;
