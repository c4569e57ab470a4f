//! Where each param and var is in its instance.

use crate::check::{Checked, Stored};
use crate::diagnostic::Report;
use crate::ir::Program;
use crate::limits::MAX_INSTANCE_BYTES;
use crate::source::Origin;
use cuewire_runtime::internal::abi::INSTANCE_HEADER_BYTES;
use cuewire_runtime::internal::manifest::{Member, Script};

/// Larger members go last, which keeps the rest together in a cache line or two.
const SMALL_BYTES: u32 = 64;

pub(super) fn lay_out_instances(
    checked: &Checked,
    members: &[Vec<Stored>],
    program: &mut Program,
    report: &mut Report,
) -> Option<()> {
    for (template, members) in checked.scripts.iter().zip(members) {
        let info = |index: usize| &checked.types[members[index].ty];
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_by_key(|&index| (info(index).size > SMALL_BYTES, std::cmp::Reverse(info(index).align)));
        // The header ends four bytes short of an eight-byte boundary.
        if let Some(filler) = order.iter().position(|&index| info(index).size == 4) {
            order[..=filler].rotate_right(1);
        }
        let (mut offsets, mut size) = (vec![0; members.len()], u64::from(INSTANCE_HEADER_BYTES));
        for index in order {
            size = size.next_multiple_of(info(index).align.into());
            offsets[index] = size as u32;
            size += u64::from(info(index).size);
        }
        let size = within_limit(size, &template.name, template.origin, report)?;
        let member = |(member, offset): (&Stored, u32)| Member {
            name: member.name.clone(),
            ty: member.ty,
            offset,
            kind: member.kind,
            lineage: member.lineage.clone(),
        };
        program.manifest.scripts.push(Script {
            // The quotes keep a test's name apart from every script's, and the number from every other test's.
            name: template
                .test
                .as_ref()
                .map_or(template.name.clone(), |test| test_name(&test.title, &program.manifest.scripts)),
            size,
            members: members.iter().zip(offsets).map(member).collect(),
            ..Script::default()
        });
    }
    Some(())
}

pub(super) fn within_limit(size: u64, script: &str, origin: Origin, report: &mut Report) -> Option<u32> {
    if size > MAX_INSTANCE_BYTES {
        let message =
            format!("an instance of `{script}` would be larger than the limit of {} MiB", MAX_INSTANCE_BYTES >> 20);
        report.error("limit", origin, message);
        return None;
    }
    Some(size as u32)
}

fn test_name(title: &str, earlier: &[Script]) -> String {
    let name = format!("test \"{title}\"");
    if earlier.iter().any(|script| script.name == name) { format!("{name} #{}", earlier.len()) } else { name }
}
