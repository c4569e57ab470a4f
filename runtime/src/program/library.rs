//! Built libraries: the descriptor that each exports, and the checks that come before any of its code is trusted.
#![allow(unsafe_code)]

use super::Program;
use super::abi::{Code, Entry};
use super::cpu::Features;
use super::manifest::Manifest;
use crate::error::{Error, ErrorKind};
use crate::value::{Name, Value};
use object::{Architecture, BinaryFormat, Object, ObjectKind, ObjectSegment};
use std::any::Any;
use std::io::Write;
use std::mem::offset_of;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

/// Changes with anything in `abi`, `manifest`, `types` or this module that a built library depends on.
pub const ABI_VERSION: u32 = 1;
/// The one symbol that a shared library exports.
pub const SYMBOL: &str = "cuewire_library";
pub const MAGIC: [u8; 12] = *b"\x7FCuewire\r\n\x1A\0";

/// The start of a descriptor. The addresses of its entries follow, and then its manifest.
/// The magic and the version keep their places in every version.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    pub magic: [u8; 12],
    pub abi_version: u32,
    /// Of all that a shared library loads, leaving this field out. An object file has none.
    pub checksum: u64,
    pub manifest_hash: u64,
    pub manifest_len: u64,
    pub entry_count: u32,
    pub features: u32,
    /// Whether the code has the Windows calling convention.
    pub is_for_windows: u32,
    pub reserved: u32,
}

impl Descriptor {
    /// A descriptor's bytes, with zeros where the addresses of its entries go.
    pub fn encode(
        manifest: &Manifest,
        entry_count: u32,
        features: Features,
        is_for_windows: bool,
    ) -> Result<Vec<u8>, String> {
        let manifest = manifest.encode()?;
        let mut bytes = [&MAGIC[..], &ABI_VERSION.to_le_bytes()].concat();
        bytes.extend([0, Name::of_bytes(&manifest).0, manifest.len() as u64].into_iter().flat_map(u64::to_le_bytes));
        bytes.extend([entry_count, features.0, is_for_windows.into(), 0].into_iter().flat_map(u32::to_le_bytes));
        bytes.resize(size_of::<Descriptor>() + entry_count as usize * 8, 0);
        Ok([bytes, manifest].concat())
    }
}

/// Writes the checksum into a shared library that has just been linked.
pub fn seal(file: &mut [u8]) -> Result<(), String> {
    let Inspection { descriptor, checksum, .. } = inspect(file)?;
    file[descriptor + offset_of!(Descriptor, checksum)..][..8].copy_from_slice(&checksum.to_le_bytes());
    Ok(())
}

struct Inspection {
    /// The descriptor's offset in the file.
    descriptor: usize,
    checksum: u64,
    is_for_windows: bool,
}

const FOREIGN: &str = "it is not a library that `cuewire build` made";
const DAMAGED: &str = "it is damaged or cut short; build it again";

/// Finds the descriptor in a shared library's bytes, without loading it: loading runs a foreign library's code.
fn inspect(bytes: &[u8]) -> Result<Inspection, &'static str> {
    let is_binary = bytes.starts_with(b"\x7FELF") || bytes.starts_with(b"MZ");
    let file = object::File::parse(bytes).or(Err(if is_binary { DAMAGED } else { FOREIGN }))?;
    if file.kind() == ObjectKind::Relocatable {
        return Err("it is an object file, for linking into a game; build a shared library to load at run time");
    }
    let exports = file.exports().or(Err(DAMAGED))?;
    let export =
        exports.iter().find(|export| export.name() == SYMBOL.as_bytes() && file.architecture() == Architecture::X86_64);
    let address = export.ok_or(FOREIGN)?.address();
    let segment =
        file.segments().find(|segment| address.checked_sub(segment.address()).is_some_and(|at| at < segment.size()));
    let descriptor = segment
        .and_then(|segment| segment.file_range().0.checked_add(address - segment.address()))
        .ok_or(DAMAGED)? as usize;
    if !bytes.get(descriptor..).is_some_and(|rest| rest.len() >= size_of::<Descriptor>() && rest.starts_with(&MAGIC)) {
        return Err(FOREIGN);
    }
    // Stripping moves the section table, whose place and count these bytes of an ELF header hold.
    let field = descriptor + offset_of!(Descriptor, checksum);
    let skipped = [0x28..0x30, 0x3C..0x40, field..field + 8];
    let mut checksum = Name::default();
    for segment in file.segments() {
        let loaded = segment.data().or(Err(DAMAGED))?.iter().zip(segment.file_range().0 as usize..);
        let counted = loaded.filter(|(_, at)| !skipped.iter().any(|range| range.contains(at)));
        checksum = counted.fold(checksum, |hash, (&byte, _)| hash.followed_by(byte));
    }
    Ok(Inspection { descriptor, checksum: checksum.0, is_for_windows: file.format() == BinaryFormat::Pe })
}

fn check_version(version: u32) -> Result<(), String> {
    match version {
        ABI_VERSION => Ok(()),
        _ => Err(format!(
            "it has ABI version {version}, and this runtime has {ABI_VERSION}; build it with the matching `cuewire`"
        )),
    }
}

fn check_system(is_for_windows: bool) -> Result<(), String> {
    match (is_for_windows, cfg!(windows)) {
        (true, false) => Err("it was built for Windows".into()),
        (false, true) => Err("it was not built for Windows; pass `--target x86_64-pc-windows-msvc`".into()),
        _ => Ok(()),
    }
}

impl Program {
    /// Opens a shared library that `cuewire build` made.
    ///
    /// A foreign or damaged file, another ABI version and a processor that lacks its features are errors. That is
    /// no defence against a forged library, which is native code like any other.
    pub fn open(path: impl AsRef<Path>) -> Result<Program, Error> {
        let path = path.as_ref();
        open(path)
            .map_err(|problem| Error::new(ErrorKind::Load, format!("cannot load `{}`: {problem}", path.display())))
    }

    /// The program of an object file that is linked into the game. [`linked_program!`](crate::linked_program) calls this.
    ///
    /// # Safety
    /// The address must be of 16 readable bytes, and of a whole descriptor if they are the start of one.
    #[doc(hidden)]
    pub unsafe fn linked(descriptor: *const u8) -> Result<Program, Error> {
        // SAFETY: as the caller promised.
        let program = unsafe { from_descriptor(descriptor.cast(), Box::new(())) };
        program.map_err(|problem| Error::new(ErrorKind::Load, format!("cannot load the linked scripts: {problem}")))
    }
}

/// The [`Program`] of an object file that `cuewire build -o level.o` made: `linked_program!(cuewire_level)`.
#[macro_export]
macro_rules! linked_program {
    ($symbol:ident) => {{
        #[allow(unsafe_code)]
        fn linked() -> Result<$crate::Program, $crate::Error> {
            unsafe extern "C" {
                static $symbol: u8;
            }
            // SAFETY: the linker has found the symbol, and a wrong one lacks the magic bytes.
            unsafe { $crate::Program::linked(&raw const $symbol) }
        }
        linked()
    }};
}

fn open(path: &Path) -> Result<Program, String> {
    let path = std::fs::canonicalize(path).map_err(|error| error.to_string())?;
    if !path.is_file() {
        return Err("it is not a file".into());
    }
    let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
    let Inspection { descriptor, checksum, is_for_windows } = inspect(&bytes)?;
    check_version(i32::read(&bytes[descriptor + offset_of!(Descriptor, abi_version)..]) as u32)?;
    check_system(is_for_windows)?;
    if bytes[descriptor + offset_of!(Descriptor, checksum)..][..8] != checksum.to_le_bytes() {
        return Err(DAMAGED.into());
    }
    if let Some(program) = load(&path, checksum)? {
        return Ok(program);
    }
    // The system gave the library that it had loaded from this path before, so load the new one by another name.
    static COPIES: AtomicU32 = AtomicU32::new(0);
    let copy = std::env::temp_dir().join(format!(
        "cuewire-{}-{}.dll",
        std::process::id(),
        COPIES.fetch_add(1, Ordering::Relaxed)
    ));
    let written = std::fs::File::create_new(&copy).and_then(|mut file| file.write_all(&bytes));
    written.map_err(|error| format!("an older build is still loaded, and copying this one failed: {error}"))?;
    let program = load(&copy, checksum);
    _ = std::fs::remove_file(&copy);
    program?.ok_or(DAMAGED.into())
}

/// `None` if what the system loads is not the library with this checksum.
fn load(path: &Path, checksum: u64) -> Result<Option<Program>, String> {
    let explain =
        |error: libloading::Error| std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
    // SAFETY: the file is one that `cuewire build` made, whole, so it runs nothing on loading and exports a descriptor.
    unsafe {
        let library = libloading::Library::new(path).map_err(explain)?;
        let descriptor = *library.get::<*const Descriptor>(SYMBOL).map_err(explain)?;
        ((*descriptor).checksum == checksum).then(|| from_descriptor(descriptor, Box::new(library))).transpose()
    }
}

/// # Safety
/// As for `Program::linked`, for as long as `owner` lives.
unsafe fn from_descriptor(address: *const Descriptor, owner: Box<dyn Any + Send + Sync>) -> Result<Program, String> {
    // SAFETY: as the caller promised: each read follows the check that makes it sound.
    let (descriptor, entries, manifest) = unsafe {
        if address.cast::<[u8; 12]>().read() != MAGIC {
            return Err(FOREIGN.into());
        }
        check_version((*address).abi_version)?;
        let entries = std::slice::from_raw_parts(address.add(1).cast::<Entry>(), (*address).entry_count as usize);
        (
            *address,
            entries,
            std::slice::from_raw_parts(entries.as_ptr_range().end.cast::<u8>(), (*address).manifest_len as usize),
        )
    };
    check_system(descriptor.is_for_windows != 0)?;
    if let missing @ [_, ..] = &Features(descriptor.features).missing_here()[..] {
        return Err(format!(
            "it needs {}, which this processor lacks; build it with `--cpu x86-64-v2`",
            missing.join(", ")
        ));
    }
    let manifest = Some(manifest).filter(|bytes| Name::of_bytes(bytes).0 == descriptor.manifest_hash);
    let manifest = manifest.and_then(Manifest::decode).ok_or(DAMAGED)?;
    // SAFETY: the compiler made these entries for this manifest, and `owner` keeps them loaded.
    Ok(Program::new(manifest, unsafe { Code::new(entries.to_vec(), owner, true) }, Default::default()))
}
