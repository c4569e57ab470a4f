//! Writes small generated programs, or a save game, into a corpus: `seeds text|graph|save FOLDER`.

// The instrumented compiler calls into it.
use libfuzzer_sys as _;

const MAX_BYTES: usize = 8 << 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, kind, folder] =
        <[String; 3]>::try_from(Vec::from_iter(std::env::args())).or(Err("give a kind and a folder"))?;
    if kind == "save" {
        return Ok(std::fs::write(format!("{folder}/sample"), cuewire::fuzz::sample_save())?);
    }
    let programs = (0..400).map(|seed| (seed, cuewire::fuzz::generated(seed, kind == "graph")));
    for (seed, program) in programs.filter(|(_, program)| program.len() <= MAX_BYTES) {
        std::fs::write(format!("{folder}/generated-{seed}"), program)?;
    }
    Ok(())
}
