//! The libFuzzer target. It reads its input as a graph if `CUEWIRE_FUZZ` is `graph`, and else as text.
#![no_main]

use cuewire::fuzzing::{mutate, try_input};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| {
    try_input(bytes, std::env::var_os("CUEWIRE_FUZZ").is_some_and(|kind| kind == "graph"));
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
