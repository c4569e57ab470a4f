//! The libFuzzer target. `CUEWIRE_FUZZ` says what its input is: `text`, `graph` or `save`.
#![no_main]

use cuewire::fuzz::{mutate, try_input, try_save};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| {
    _ = match std::env::var("CUEWIRE_FUZZ").unwrap_or_default().as_str() {
        "save" => try_save(bytes),
        kind => try_input(bytes, kind == "graph"),
    };
});

// Half of the changes are to whole words and lines, and half are libFuzzer's own.
fuzz_mutator!(|bytes: &mut [u8], len: usize, most: usize, seed: u32| {
    let text = str::from_utf8(&bytes[..len]).ok().filter(|_| seed.is_multiple_of(2));
    match text.map(|text| mutate(text, seed.into())).filter(|mutant| mutant.len() <= most) {
        Some(mutant) => {
            bytes[..mutant.len()].copy_from_slice(mutant.as_bytes());
            mutant.len()
        }
        None => fuzzer_mutate(bytes, len, most),
    }
});
