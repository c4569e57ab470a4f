//! `cuewire build`, and the checks on loading what it makes.

mod common;

use common::c::cuewire_makes;
use common::{CUEWIRE, cuewire, cuewire_in, root};
use cuewire::runtime::internal::library::{ABI_VERSION, MAGIC, seal};
use cuewire::runtime::internal::manifest::Manifest;
use cuewire::{Program, Sources};
use iced_x86::{CpuidFeature, Decoder, DecoderOptions, FlowControl};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

fn build(scripts: &Path, name: &str, options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let built = cuewire_in(folder.path(), &[&["build", scripts.to_str().unwrap(), "-o", name], options].concat());
    assert_eq!(built.status, 0, "{}", built.stderr);
    fs::read(folder.path().join(name)).unwrap()
}

fn level(name: &str, options: &[&str]) -> Vec<u8> {
    build(&root().join("examples/level"), name, options)
}

fn open(bytes: &[u8]) -> Result<Program, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.so"), bytes).unwrap();
    Program::open(folder.path().join("level.so")).map_err(|error| error.to_string())
}

#[test]
fn the_level_plays_the_same_from_a_library_for_each_processor() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), cuewire(&["run", "examples/level"]));
    for cpu in ["jaguar", "x86-64-v2", "native"] {
        fs::write(folder.path().join("level.so"), level("level.so", &["--cpu", cpu])).unwrap();
        assert_eq!(cuewire_in(folder.path(), &["run", "level.so"]), expected);
    }
}

#[test]
fn faults_name_file_and_line_with_no_sources_at_hand() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.so"), build(&root().join("tests/messages/faults.cw"), "a.so", &[])).unwrap();
    let ran = cuewire_in(folder.path(), &["run", "a.so"]);
    assert!(
        ran.status == 3 && ran.stderr.contains("faults.cw:6:20") && ran.stderr.contains("embed `lock`"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_library_needs_nothing_and_exports_one_symbol() {
    for name in ["level.so", "level.dll"] {
        let bytes = level(name, &[]);
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!(
            file.exports().unwrap().iter().map(|export| export.name()).collect::<Vec<_>>(),
            [b"cuewire_library"]
        );
        assert!(file.imports().unwrap().is_empty());
        let tags =
            file.section_by_name(".dynamic").map_or(&[][..], |section| section.data().unwrap()).as_chunks::<16>().0;
        assert_eq!(tags.is_empty(), name.ends_with("dll"));
        assert!(!tags.iter().any(|tag| tag[..8] == 1u64.to_le_bytes()), "it has a DT_NEEDED entry");
    }
    for (name, options) in
        [("level.o", &[][..]), ("level.obj", &[]), ("level.o", &["--target", "x86_64-pc-windows-msvc"])]
    {
        let bytes = level(name, options);
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!(file.format() == object::BinaryFormat::Coff, name.ends_with("obj") || !options.is_empty());
        let visible: Vec<&str> =
            file.symbols().filter(|symbol| symbol.is_global()).map(|symbol| symbol.name().unwrap()).collect();
        assert_eq!(visible, ["cuewire_level"]);
    }
}

#[test]
fn the_bytes_are_the_same_whatever_the_folder_time_or_thread_count() {
    let names = ["level.so", "level.o", "level.dll", "level.obj"];
    let first = names.map(|name| level(name, &[]));
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("another place");
    fs::create_dir(&copy).unwrap();
    common::copy_the_level(&copy);
    for ((name, first), threads) in names.iter().zip(first).zip(["1", "7", "3", "1"]) {
        common::c::succeeds(
            Command::new(CUEWIRE)
                .current_dir(&copy)
                .args(["build", ".", "-o", &format!("../out/{name}")])
                .env("RAYON_NUM_THREADS", threads),
        );
        assert!(fs::read(folder.path().join("out").join(name)).unwrap() == first, "{name} differs");
    }
}

/// The features of every instruction that can be reached from a function's start or a jump table.
fn features_used(library: &[u8]) -> HashSet<CpuidFeature> {
    let (file, mut features) = (object::File::parse(library).unwrap(), HashSet::new());
    let Some(text) = file.section_by_name(".text") else { return features };
    for function in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let code = text.data_range(function.address(), function.size()).unwrap().unwrap();
        let (mut starts, mut seen) = (vec![0], HashSet::new());
        while let Some(start) = starts.pop() {
            let mut instructions =
                Decoder::with_ip(64, &code[start as usize..], start, DecoderOptions::NONE).into_iter();
            while let Some(instruction) = instructions.next().filter(|instruction| seen.insert(instruction.ip())) {
                assert!(!instruction.is_invalid(), "{} does not decode", function.name().unwrap());
                features.extend(instruction.cpuid_features());
                let table = instruction.next_ip();
                match instruction.flow_control() {
                    FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall => continue,
                    FlowControl::ConditionalBranch => starts.extend([instruction.near_branch_target(), table]),
                    FlowControl::UnconditionalBranch => starts.push(instruction.near_branch_target()),
                    FlowControl::IndirectBranch => {
                        let words = code[table as usize..]
                            .as_chunks()
                            .0
                            .iter()
                            .map(|word| table.wrapping_add_signed(i32::from_le_bytes(*word).into()));
                        starts.extend(words.take_while(|&target| target < code.len() as u64));
                    }
                    _ => {}
                }
                break;
            }
        }
    }
    features
}

#[test]
fn every_instruction_is_one_that_jaguar_has() {
    use CpuidFeature::*;
    let v2 = [
        INTEL8086,
        INTEL186,
        INTEL286,
        INTEL386,
        INTEL486,
        X64,
        CMOV,
        MULTIBYTENOP,
        SSE,
        SSE2,
        SSE3,
        SSSE3,
        SSE4_1,
        SSE4_2,
        POPCNT,
    ];
    let cases = ["core", "events", "time"]
        .into_iter()
        .flat_map(|folder| common::files_in(&format!("tests/cases/{folder}"), "cw"))
        .filter(|case| !std::fs::read_to_string(case).unwrap().contains("//! error"));
    let programs: Vec<_> =
        cases.chain(["examples/level", "tests/hosts/every_type.cw"].map(|path| root().join(path))).collect();
    for (cpu, beyond_v2) in [("jaguar", &[AVX, BMI1, LZCNT][..]), ("x86-64-v2", &[])] {
        let used: HashSet<CpuidFeature> =
            programs.iter().flat_map(|scripts| features_used(&build(scripts, "a.so", &["--cpu", cpu]))).collect();
        let others: Vec<&CpuidFeature> =
            used.iter().filter(|feature| !v2.contains(feature) && !beyond_v2.contains(feature)).collect();
        assert!(
            others.is_empty() && used.contains(if beyond_v2.is_empty() { &SSE4_1 } else { &AVX }),
            "{cpu}: {used:?}"
        );
    }
}

#[test]
fn what_is_not_a_sound_library_is_refused_by_name() {
    let good = level("level.so", &[]);
    let descriptor = good.windows(MAGIC.len()).position(|window| window == MAGIC).unwrap();
    let refuses = |bytes: &[u8], words: &str| {
        assert!(
            open(bytes).is_err_and(|error| error.contains(words) && error.contains("level.so")),
            "{:?}",
            open(bytes)
        )
    };
    assert!(open(&good).is_ok());
    refuses(b"", "not a library");
    refuses(b"script Main { }", "not a library");
    refuses(&fs::read(common::c::runtime_library("libcuewire_runtime.so")).unwrap(), "not a library");
    refuses(&level("level.o", &[]), "object file");
    refuses(&level("level.dll", &[]), "built for Windows");
    let mut newer = good.clone();
    newer[descriptor + MAGIC.len()] = 99;
    seal(&mut newer).unwrap();
    refuses(&newer, "ABI version 99");
    (4..good.len()).step_by(997).for_each(|len| refuses(&good[..len], "damaged"));
    // What is not loaded may change, as it does in stripping; a change to anything else must be noticed.
    let noticed = (0..good.len()).step_by(211).filter(|&at| {
        let mut damaged = good.clone();
        damaged[at] ^= 0x55;
        open(&damaged).is_err()
    });
    assert!(noticed.count() > good.len() / 211 / 3);
}

#[test]
fn a_rebuilt_library_loads_while_the_old_one_is_in_use() {
    let folder = tempfile::tempdir().unwrap();
    let programs = ["Old", "New"].map(|name| {
        common::world::compile(&format!("script {name} {{ }}"))
            .build(folder.path().join("a.so"), &Default::default())
            .unwrap();
        Program::open(folder.path().join("a.so")).unwrap()
    });
    assert_eq!(programs.iter().flat_map(Program::scripts).collect::<Vec<_>>(), ["Old", "New"]);
}

#[test]
fn a_build_that_fails_says_why_and_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    [("good.cw", "script Main { }"), ("bad.cw", "script {"), ("a.so", "old")]
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let says = |args: &[&str], status: i32, words: &str| {
        let ran = common::run(Command::new(CUEWIRE).current_dir(folder.path()).args(args).env("PATH", ""));
        assert!(ran.status == status && ran.stderr.contains(words), "{ran:?}");
    };
    says(&["build", "good.cw", "-o", "a.so"], 1, "apt install binutils");
    says(&["build", "good.cw", "-o", "a.dll"], 1, "apt install lld");
    says(&["build", "good.cw", "-o", "a.so", "--linker", "/bin/false"], 1, "failed");
    says(&["build", "bad.cw", "-o", "a.so"], 1, "expected a name");
    says(&["build", "good.cw", "-o", "good.cw"], 2, "must end in .so");
    says(&["build", "good.cw", "-o", "a.so", "--target", "x86_64-pc-windows-msvc"], 2, "Windows has .dll");
    says(&["build", "good.cw", "-o", "a.o", "--depfile", "./good.cw"], 2, "would overwrite");
    says(&["bindgen", "good.cw", "-o", "cuewire.h"], 2, "the runtime's own name");
    says(&["run", "a.so", "--backend", "interp"], 2, "on its own");
    assert_eq!(
        (fs::read(folder.path().join("a.so")).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
        (b"old".to_vec(), 3)
    );
    says(&["build", "good.cw", "-o", "a.o"], 0, "");
}

#[test]
fn a_dependency_file_names_files_and_folders_for_make() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my scripts")).unwrap();
    fs::write(folder.path().join("my scripts/$1 #2.cw"), "script Main { }").unwrap();
    cuewire_makes(folder.path(), &["build", "my scripts", "-o", "a b.o", "--depfile", "a.d"]);
    let inputs = ["my\\ scripts", "my\\ scripts/$$1\\ \\#2.cw"];
    assert_eq!(
        fs::read_to_string(folder.path().join("a.d")).unwrap(),
        format!("a\\ b.o: \\\n  {0} \\\n  {1}\n\n{0}:\n{1}:\n", inputs[0], inputs[1])
    );
}

/// After raising the ABI version: `cuewire build examples/level -o tests/frozen/abi-N.so`, and its output as `abi-N.txt`.
#[test]
fn the_frozen_library_of_this_abi_version_still_runs() {
    let frozen = |extension: &str| format!("tests/frozen/abi-{ABI_VERSION}.{extension}");
    assert_eq!(cuewire(&["run", &frozen("so")]).stdout, fs::read_to_string(root().join(frozen("txt"))).unwrap());
}

#[test]
fn a_long_build_shows_its_progress() {
    let folder = tempfile::tempdir().unwrap();
    let script = |number: usize| {
        format!("script S{number} {{ var n = 1; on Tick {{ for i in 0..9 {{ n += n / (i - {number}) }} }} }}\n")
    };
    // The program doubles until it takes long enough, however fast the machine is.
    let last = (11..20).find_map(|power| {
        fs::write(folder.path().join("a.cw"), (0..1 << power).map(script).collect::<String>()).unwrap();
        cuewire_in(folder.path(), &["build", "a.cw", "-o", "a.o"]).stderr.lines().last().map(String::from)
    });
    assert!(last.as_ref().is_some_and(|line| line.starts_with("compiled ") && line.ends_with("%)")), "{last:?}");
}

#[test]
fn a_manifest_is_read_as_it_was_written_or_not_at_all() {
    let projects = [&["examples/level"][..], &["examples/time"], &["tests/frozen/keeper.cw"]];
    for paths in projects {
        let sources = Sources::read(&paths.iter().map(|path| root().join(path)).collect::<Vec<_>>()).unwrap();
        let program = cuewire::compile(&sources).finish().unwrap().jit().unwrap();
        let (bytes, mut written) = (program.manifest().encode().unwrap(), program.manifest().clone());
        written.scripts.iter_mut().for_each(|script| script.titles = None);
        assert_eq!(format!("{:?}", Manifest::decode(&bytes).unwrap()), format!("{written:?}"));
        for len in (0..bytes.len()).step_by(bytes.len() / 200 + 1) {
            assert!(Manifest::decode(&bytes[..len]).is_none());
        }
    }
}
