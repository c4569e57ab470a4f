//! The reasons to refuse a rename.

use crate::check::BuiltIn;
use crate::diagnostic::Diagnostic;
use crate::graph::Word;
use crate::lsp::declarations::{Declaration, Kind};
use crate::lsp::index::Index;
use crate::lsp::program::Program;
use crate::lsp::surroundings::{Place, Surroundings};
use crate::lsp::text::words_like;
use crate::source::Origin;
use std::collections::{HashMap, HashSet};

pub(super) fn can_find_every_use(program: &Program, target: &Declaration) -> Result<(), String> {
    let (old, index, sources) = (&target.name.text, &program.index, &program.sources);
    let unreadable =
        sources.problems.first().map(|problem| format!("{}: {}", program.describe(problem.origin), problem.message()));
    if let Some(why) = program.trouble.clone().or(unreadable) {
        return Err(format!("the uses of `{old}` cannot be found until this is mended: {why}"));
    }
    match (index.errors().next(), index.errors().next().and_then(|_| unchecked_mention(program, target))) {
        (Some(error), Some(mention)) => Err(format!(
            "what `{old}` means at {} is not known while there are errors; the first is at {}",
            program.describe(mention),
            program.describe(error.origin)
        )),
        _ => Ok(()),
    }
}

/// With the same number of uses for each declaration, no name has been captured or lost.
///
/// The scenes of `after` are as they were. They have no scopes, so there a name can only come to hide a built-in.
pub(super) fn means_the_same(program: &Program, after: &Index, target: &Declaration, new: &str) -> Result<(), String> {
    let (old, before) = (&target.name.text, &*program.index);
    let count =
        |index: &Index, like: &Diagnostic| errors_in_scripts(index).filter(|error| error.code() == like.code()).count();
    let is_new = |error: &&Diagnostic| before.errors().all(|old| old.message() != error.message());
    let mut codes = HashSet::new();
    let mut one_of_each = errors_in_scripts(after).filter(|error| codes.insert(error.code()));
    let grown = one_of_each.find(|error| count(after, error) > count(before, error));
    if let Some(grown) = grown {
        let error = errors_in_scripts(after).filter(|error| error.code() == grown.code()).find(is_new).unwrap_or(grown);
        return Err(format!("renaming `{old}` to `{new}` would make an error: {}", error.message()));
    }
    let placed = |index: &Index| {
        index.uses.iter().filter(|used| used.name.origin.scene().is_some() && used.name.text == new).count()
    };
    let hides_built_in = BuiltIn::named(new).is_some() && placed(after) > placed(before);
    if use_counts(before, Some((&target.name, new))) != use_counts(after, None) || hides_built_in {
        return Err(format!(
            "renaming `{old}` to `{new}` would change what a name means, since one would hide another"
        ));
    }
    Ok(())
}

fn errors_in_scripts(index: &Index) -> impl Iterator<Item = &Diagnostic> {
    index.errors().filter(|error| error.origin.scene().is_none())
}

fn use_counts<'a>(index: &'a Index, renamed: Option<(&Word, &'a str)>) -> Vec<(u32, &'a str, usize)> {
    let mut counts: HashMap<&Word, usize> = HashMap::new();
    let uses = index.uses.iter().filter(|used| used.name.origin.scene().is_none());
    uses.for_each(|used| *counts.entry(&used.declaration).or_default() += 1);
    let text = |name: &'a Word| renamed.filter(|(old, _)| *old == name).map_or(&*name.text, |(_, new)| new);
    let mut counts = Vec::from_iter(counts.into_iter().map(|(name, count)| (name.origin.file, text(name), count)));
    counts.sort_unstable();
    counts
}

/// A word like the name that the checker has not explained, as in a statement that does not parse.
fn unchecked_mention(program: &Program, target: &Declaration) -> Option<Origin> {
    let (old, index) = (&target.name.text, &program.index);
    let names = index.uses.iter().map(|used| &used.name).chain(index.declarations.all.iter().map(|own| &own.name));
    let known: HashSet<Origin> = names.filter(|name| name.text == *old).map(|name| name.origin).collect();
    let is_in_reach = |file: u32| target.kind != Kind::Local || file == target.name.origin.file;
    let mut files = (0..).zip(&program.sources.files).filter(|(file, _)| is_in_reach(*file));
    let in_scripts = files.find_map(|(file, source)| {
        let mut words = words_like(&source.text, old).map(|word| Origin::new(file, word.start as u32, word.end as u32));
        if source.graph.is_some() {
            return words.next().and_then(|_| index.errors().map(|error| error.origin).find(|at| at.file == file));
        }
        let is_code =
            |at: usize| Surroundings::at(&source.text, at).place == Place::Code && !source.text[..at].ends_with('@');
        words.find(|word| !known.contains(word) && is_code(word.start as usize))
    });
    let mut in_scenes =
        index.errors().map(|error| error.origin).filter(|at| at.scene().is_some() && is_in_reach(at.file));
    in_scripts.or_else(|| in_scenes.find(|at| words_like(&program.sources.file(*at).text, old).next().is_some()))
}
