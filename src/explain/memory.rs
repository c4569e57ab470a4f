//! Every byte that an instance takes.

use crate::ir::{self, Program};
use cuewire_runtime::internal::abi::{INSTANCE_SELF, INSTANCE_SLOT};
use cuewire_runtime::internal::manifest::{MemberKind, Script};
use cuewire_runtime::internal::{
    HEAP_GRAIN, INDEX_BYTES_PER_ROW, INSTANCE_SLOT_BYTES, SAVED_RECORD_BYTES, WAITER_BYTES,
};

pub(super) fn memory(program: &Program) -> String {
    let mut text: String = program
        .manifest
        .scripts
        .iter()
        .zip(&program.scripts)
        .map(|(script, code)| instance(program, script, code))
        .collect();
    for global in &program.manifest.globals {
        text += &format!(
            "global {}: {}, {} bytes once\n",
            global.name,
            program.types().name(global.ty),
            program.types()[global.ty].size
        );
    }
    text
}

fn instance(program: &Program, script: &Script, code: &ir::Script) -> String {
    let types = program.types();
    let mut placed =
        vec![(INSTANCE_SELF, 8, "self".to_owned()), (INSTANCE_SLOT, 4, "its number in the world".to_owned())];
    placed.extend(script.members.iter().map(|member| {
        let kind = match member.kind {
            MemberKind::RequiredParam | MemberKind::OptionalParam => "param",
            MemberKind::Var => "var",
            MemberKind::SavedVar => "saved var",
            MemberKind::State => "current",
            MemberKind::SavedState => "saved current",
            MemberKind::Waiting => "hidden",
        };
        (member.offset, types[member.ty].size, format!("{kind} {}: {}", member.name, types.name(member.ty)))
    }));
    placed.push((script.size.next_multiple_of(HEAP_GRAIN), 0, String::new()));
    placed.sort();
    let (mut rows, mut end): (Vec<(String, u32, String)>, u32) = (Vec::new(), 0);
    for (offset, size, what) in placed {
        rows.extend((offset > end).then(|| (end.to_string(), offset - end, "padding".into())));
        // What shares its room with the rows above counts only for what it adds.
        let (added, sharing) = ((offset + size).saturating_sub(offset.max(end)), offset < end);
        let what = if sharing { format!("{what}, {size} bytes, in shared room") } else { what };
        rows.extend((size > 0).then(|| (offset.to_string(), added, what)));
        end = end.max(offset + size);
    }
    let mut elsewhere = |size: u32, what: String| rows.push((String::new(), size, what));
    elsewhere(INSTANCE_SLOT_BYTES, "its slot in the world's table of instances".into());
    if !script.waiters.is_empty() {
        elsewhere(WAITER_BYTES, "its turn among the waits, and its alarm".into());
    }
    elsewhere(4, "its row in the script's table, and one bit more".into());
    for (key, &width) in code.keys.iter().zip(&script.key_widths) {
        elsewhere(width, format!("filter key {}", program.key_text(key)));
    }
    for &column in &script.indexed_keys {
        elsewhere(INDEX_BYTES_PER_ROW, format!("index of {}", program.key_text(&code.keys[column as usize])));
    }
    for member in script.members.iter().filter(|member| member.kind.is_saved()) {
        let size = (SAVED_RECORD_BYTES + types[member.ty].size).next_multiple_of(HEAP_GRAIN);
        elsewhere(size, format!("saved copy of {}, which outlives the instance", member.name));
    }
    let total: u64 = rows.iter().map(|(_, size, _)| u64::from(*size)).sum();
    let rows: String = rows.iter().map(|(offset, size, what)| format!("  {offset:>6} {size:>6}  {what}\n")).collect();
    format!("script {}: {total} bytes an instance\n  offset  bytes\n{rows}\n", script.name)
}
