//! Compiles the scripts into the game, and writes their bindings.

use std::error::Error;
use std::path::PathBuf;

const SCRIPTS: &str = "../scripts";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let sources = cuewire::Sources::read(&[SCRIPTS])?;
    let compiled = cuewire::compile(&sources).finish()?;
    compiled.build(out.join("dungeon.o"), &cuewire::BuildOptions::default())?;
    std::fs::write(out.join("dungeon.rs"), compiled.rust_bindings()?)?;
    println!("cargo:rustc-link-arg={}", out.join("dungeon.o").display());
    println!("cargo:rerun-if-changed={SCRIPTS}");
    Ok(())
}
