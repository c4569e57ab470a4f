//! Compiling only what a change affects.
//!
//! A program is cut into *pieces*. Those that have changed, and those that mention what has changed about them, are checked
//! and compiled as one *unit*, with the numbers that they have in the whole. The other pieces keep the code that they have.

mod assembly;
mod excerpt;
mod impact;
mod index;
mod numbers;
mod pieces;
mod placing;
mod spawning;
mod unit;

use crate::compile::{Compiled, Error, compile};
use crate::diagnostic::Diagnostic;
use crate::limits::with_stack;
use crate::source::Sources;
use cuewire_runtime::Program;
use excerpt::Excerpt;
use impact::{Impact, News};
use index::Index;
use numbers::Slots;
use pieces::Key;
use placing::Placing;
use spawning::Spawning;
use std::collections::HashMap;
use std::sync::Arc;
use unit::Share;

/// A JIT that keeps its code from one version of the scripts to the next. A [`Watcher`](crate::Watcher) has one on a thread
/// of its own; this is for scripts that are not in files.
///
/// ```
/// let mut recompiler = cuewire::Recompiler::new();
/// let mut build = |text: &str| {
///     let mut sources = cuewire::Sources::new();
///     sources.add("gate.cw", "script Gate { on Tick { print(1) } }").add("pot.cw", text);
///     recompiler.compile(sources)
/// };
/// assert_eq!(build("script Pot { }").scripts_compiled(), 2);
/// assert_eq!(build("script Pot { on Start { print(2) } }").scripts_compiled(), 1);
/// ```
#[derive(Default)]
pub struct Recompiler {
    /// The last that had no errors.
    version: Version,
}

/// What came of compiling one version of the scripts.
pub struct Build {
    pub(crate) sources: Arc<Sources>,
    diagnostics: Vec<Diagnostic>,
    program: Result<Program, Error>,
    scripts_compiled: usize,
    /// It was not compiled in pieces.
    pub(crate) is_whole: bool,
}

#[derive(Default)]
struct Version {
    index: Index,
    slots: Slots,
    /// By the hash of each piece.
    shares: HashMap<u64, Arc<Share>>,
    /// By script.
    spawning: HashMap<Key, Spawning>,
    placing: Placing,
    /// The revision of its assets. Any code may depend on them.
    assets: Option<u64>,
}

impl Recompiler {
    /// One that has compiled nothing yet.
    pub fn new() -> Recompiler {
        Recompiler::default()
    }

    /// Its program does just what that of [`compile`] and [`Compiled::jit`] would.
    pub fn compile(&mut self, sources: Sources) -> Build {
        let sources = Arc::new(sources);
        if let Some((version, build)) = with_stack(|| self.version.next(&sources)) {
            self.version = version;
            return build;
        }
        // Errors are reported from the whole program, so that they are the same as ever.
        Build::whole(sources, &Compiled::jit)
    }
}

impl Version {
    /// `None` after an error.
    fn next(&self, sources: &Arc<Sources>) -> Option<(Version, Build)> {
        let index =
            Index::new(sources, &self.index).filter(|index| sources.problems.is_empty() && !index.pieces.is_empty())?;
        let assets = sources.assets.as_ref().map(|assets| assets.revision);
        let before = if self.slots.have_room_for(&index) && assets == self.assets { self } else { &Version::default() };
        let placing = before.placing.next(sources, &index)?;
        let mut impact = Impact::new(&before.index, &index, |piece| before.shares.contains_key(&piece));
        let (mut excerpt, mut spawning) = (None, before.spawning.clone());
        spawning.retain(|name, _| index.names.get(name).is_some_and(|meaning| meaning.script.is_some()));
        let mut is_linked = vec![false; index.pieces.len()];
        // Linking may show that spawners are affected too.
        while is_linked != impact.is_affected {
            is_linked = impact.is_affected.clone();
            let is_kept = |script: Key| {
                index.names.get(&script).and_then(|meaning| meaning.declarer).is_some_and(|piece| !is_linked[piece])
            };
            let size_of =
                |script: Key| before.spawning.get(&script).filter(|_| is_kept(script)).map(|spawning| spawning.size);
            let linked = excerpt.insert(Excerpt::link(sources, &index, &is_linked, &size_of)?);
            for (script, new) in
                spawning::of_each_script(&linked.program.manifest).filter(|&(script, _)| !is_kept(script))
            {
                let is_same = spawning.insert(script, new).is_some_and(|old| old.hash == new.hash);
                if !is_same || new.follows_face && impact.has_told(script, News::Face) {
                    impact.tell(script, News::Spawning);
                }
            }
        }
        let kept = index
            .pieces
            .iter()
            .zip(&is_linked)
            .filter(|(_, is_linked)| !**is_linked)
            .map(|(placed, _)| placed.piece.hash);
        let mut shares: HashMap<u64, Arc<Share>> = kept.map(|piece| (piece, before.shares[&piece].clone())).collect();
        let (mut slots, mut diagnostics, mut scripts_compiled) = (before.slots.clone(), Vec::new(), 0);
        if let Some(mut excerpt) = excerpt {
            diagnostics = std::mem::take(&mut excerpt.warnings);
            let others = assembly::units_of(shares.values().map(Arc::as_ref));
            for (position, share) in unit::generate(excerpt, &index, &mut slots, &others)? {
                scripts_compiled += share.declared.scripts.len();
                shares.insert(index.pieces[position].piece.hash, Arc::new(share));
            }
        }
        let in_order: Vec<&Share> = index.pieces.iter().map(|placed| &*shares[&placed.piece.hash]).collect();
        let program = Ok(assembly::assemble(sources, &index, &slots, &in_order, &placing.scenes));
        Some((
            Version { index, slots, shares, spawning, placing, assets },
            Build { sources: sources.clone(), diagnostics, program, scripts_compiled, is_whole: false },
        ))
    }
}

impl Build {
    pub(crate) fn whole(sources: Arc<Sources>, back_end: &dyn Fn(&Compiled) -> Result<Program, Error>) -> Build {
        let compilation = compile(&sources);
        let diagnostics = compilation.diagnostics().to_vec();
        let program = compilation.finish().and_then(|compiled| back_end(&compiled));
        Build {
            scripts_compiled: program.as_ref().map_or(0, |program| program.scripts().count()),
            sources,
            diagnostics,
            program,
            is_whole: true,
        }
    }

    /// For a built library, or files that could not be read.
    pub(crate) fn without_sources(program: Result<Program, Error>) -> Build {
        Build { sources: Arc::default(), diagnostics: Vec::new(), program, scripts_compiled: 0, is_whole: true }
    }

    /// The program, or every error rendered as text.
    pub fn program(&self) -> Result<&Program, Error> {
        self.program.as_ref().map_err(Error::clone)
    }

    /// Every error, and the warnings in what was compiled.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What the diagnostics are about.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// How many scripts have new code.
    pub fn scripts_compiled(&self) -> usize {
        self.scripts_compiled
    }
}
