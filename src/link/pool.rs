//! The constant pool: aggregates, object references, zero values and the images that instances start as.

use super::identity::node_id;
use crate::check::{Checked, Stored};
use crate::diagnostic::Report;
use crate::ir::{Action, Expr, Op, Program, Type};
use crate::limits::MAX_CONSTANT_BYTES;
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::manifest::{Address, Constants, FieldDefault, Global, Image, Lineage};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

struct Pool<'a> {
    checked: &'a Checked,
    bytes: Vec<u8>,
    shared: HashMap<(Type, Arc<[u8]>), u32>,
    /// The offsets that hold each path.
    references: BTreeMap<&'a Address, Vec<u32>>,
    /// What first did not fit.
    overflow: Option<Origin>,
}

pub(super) fn pool_constants(
    checked: &Checked,
    members: &[Vec<Stored>],
    sources: &Sources,
    program: &mut Program,
    report: &mut Report,
) -> Option<()> {
    let mut pool =
        Pool { checked, bytes: Vec::new(), shared: HashMap::new(), references: BTreeMap::new(), overflow: None };
    let openings =
        program.scripts.iter_mut().flat_map(|script| &mut script.handlers).flat_map(|handler| &mut handler.opening);
    for input in program.functions.iter_mut().flat_map(|function| function.inputs_mut()).chain(openings) {
        input.visit_mut(&mut |node| {
            if let Op::Image(bytes) = &node.kind {
                let key = (node.ty, bytes.clone());
                let offset = pool.shared.get(&key).copied().unwrap_or_else(|| pool.add_whole(node));
                pool.shared.insert(key, offset);
                node.kind = Op::Pooled(offset);
            }
        });
    }
    for (script, members) in program.manifest.scripts.iter_mut().zip(members) {
        script.image =
            pool.add_start(script.members.iter().zip(members).map(|(placed, member)| (placed.offset, &member.initial)));
    }
    let global = |global: &Stored| Global {
        name: global.name.clone(),
        ty: global.ty,
        initial: pool.add_start([(0, &global.initial)]),
        lineage: Lineage {
            id: node_id(sources, global.origin)
                .map(|id| format!("{}/{id}", sources.file(global.origin).portable_name))
                .unwrap_or_default(),
            ..global.lineage.clone()
        },
    };
    program.manifest.globals = checked.globals.iter().map(global).collect();
    let mut defaults = Vec::new();
    for (of, (offset, value)) in (0..checked.types.count())
        .map(Type)
        .flat_map(|ty| checked.types.defaults(ty).iter().map(move |field| (ty, field)))
    {
        let image = if value.kind == Op::Zero { Image::default() } else { pool.add_start([(0, value)]) };
        defaults.push(FieldDefault { of, offset: *offset, image });
    }

    let (blank, others): (BTreeMap<Type, Origin>, BTreeMap<Type, Origin>) =
        zeros_needed(program).into_iter().partition(|&(ty, _)| checked.types.has_blank_zero(ty));
    program
        .zeros
        .extend(others.into_iter().map(|(ty, origin)| (ty, pool.add_whole(&Expr::leaf(Op::Zero, ty, origin)))));
    pool.align();
    program.zeros.extend(blank.keys().map(|&ty| (ty, pool.bytes.len() as u32)));
    for native in &mut program.manifest.natives {
        native.zero_result = program.zeros[&native.result];
        native.params.iter_mut().for_each(|param| param.ref_zero = param.ref_zero.map(|_| program.zeros[&param.ty]));
    }
    if let Some(origin) = pool.overflow {
        report.error(
            "limit",
            origin,
            format!("the program has over {} MiB of constants and initial values", MAX_CONSTANT_BYTES >> 20),
        );
        return None;
    }
    let zeros = blank.keys().map(|&ty| checked.types[ty].size).max().unwrap_or(0);
    program.manifest.constants = Constants { bytes: pool.bytes, zeros, defaults, ..Constants::default() }
        .with_references(pool.references.into_iter().map(|(to, offsets)| (to.clone(), offsets)));
    Some(())
}

/// The types whose zero values are asked for, or are what a fault gives.
fn zeros_needed(program: &Program) -> BTreeMap<Type, Origin> {
    let mut needed = BTreeMap::new();
    for function in &program.functions {
        function.visit(&mut |node| match node.kind {
            Op::Zero | Op::Index | Op::Remote(_) => _ = needed.insert(node.ty, node.origin),
            Op::Call(callee) if callee.remote.is_some() => _ = needed.insert(node.ty, node.origin),
            _ => {}
        });
        needed.extend(
            function
                .steps()
                .filter(|step| matches!(step.kind, Action::Bind | Action::Pop))
                .map(|step| (step.ty, step.origin)),
        );
    }
    for native in &program.manifest.natives {
        let refs = native.params.iter().filter(|param| param.ref_zero.is_some()).map(|param| param.ty);
        refs.chain([native.result]).for_each(|ty| _ = needed.entry(ty).or_default());
    }
    needed
}

impl Pool<'_> {
    fn align(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
    }

    fn add_whole(&mut self, constant: &Expr) -> u32 {
        self.add(&[(0, constant)], false).offset
    }

    /// Constants at their offsets, as far as the last byte that is not zero.
    fn add_start<'e>(&mut self, parts: impl IntoIterator<Item = (u32, &'e Expr)>) -> Image {
        let parts: Vec<(u32, &Expr)> =
            parts.into_iter().filter(|(_, part)| !self.checked.types.is_zero_bytes(part)).collect();
        self.add(&parts, true)
    }

    fn add(&mut self, parts: &[(u32, &Expr)], trim: bool) -> Image {
        self.align();
        let (types, start) = (&self.checked.types, self.bytes.len());
        let len = parts.iter().map(|(offset, part)| offset + types[part.ty].size).max().unwrap_or(0) as usize;
        if self.overflow.is_some() || start + len > MAX_CONSTANT_BYTES {
            self.overflow = self.overflow.or(parts.first().map(|(_, part)| part.origin));
            return Image::default();
        }
        self.bytes.resize(start + len, 0);
        parts.iter().for_each(|(offset, part)| types.write(part, &mut self.bytes[start + *offset as usize..]));
        let last = self.bytes[start..].iter().rposition(|&byte| byte != 0);
        let len = if trim { last.map_or(0, |last| (last + 1).next_multiple_of(8).min(len)) } else { len };
        for (offset, part) in parts {
            types.map_objects(part.ty, &mut self.bytes, start + *offset as usize, &mut |at, path| {
                if path != 0 {
                    self.references.entry(&self.checked.paths[path as usize - 1]).or_default().push(at as u32);
                }
                0
            });
        }
        self.bytes.truncate(start + len);
        Image { offset: start as u32, len: len as u32 }
    }
}
