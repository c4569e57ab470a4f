//! Values that have no room of their own: constants, and what an embed is given for its params.

use super::view::View;
use crate::hooks::Table;
use crate::interp::arithmetic::apply;
use crate::ir::{Expr, Op, Scalar, Type};
use cuewire_runtime::Value;
use cuewire_runtime::internal::supervision::{self, Described};

impl View<'_> {
    /// A constant as the checker has it, where an object is the number of its path, plus one.
    pub fn constant(&self, table: &Table, ty: Type, start: &[u8]) -> Vec<u8> {
        let mut bytes = start.to_vec();
        bytes.resize(table.manifest.types[ty].size as usize, 0);
        table.manifest.types.map_objects(ty, &mut bytes, 0, &mut |_, number| {
            let object = table
                .paths
                .get((number as usize).wrapping_sub(1))
                .and_then(|path| supervision::known_object(self.stage, path));
            i64::read(&self.object(object.unwrap_or_default()).bytes) as u64
        });
        bytes
    }

    /// `None` if it takes more than arithmetic.
    pub fn given(&self, table: &Table, value: &Expr, instance: &Described) -> Option<Vec<u8>> {
        let (types, input) =
            (&table.manifest.types, |position: usize| self.given(table, &value.args[position], instance));
        let mut bytes = match &value.kind {
            Op::Scalar(scalar) => scalar.bytes().into(),
            Op::Image(image) => self.constant(table, value.ty, image),
            Op::Zero if types.fields(value.ty).is_empty() => Vec::new(),
            Op::Param(member) => instance.member(self.stage, member.index as usize),
            Op::SelfObject => self.object(instance.object).bytes,
            Op::Field(offset) => input(0)?.split_off(*offset as usize),
            Op::Convert if types.text_capacity(value.ty).is_some() => input(0)?,
            Op::Choice => input(if input(0)? == [1] { 1 } else { 2 })?,
            Op::And | Op::Or => input(usize::from((input(0)? == [1]) == (value.kind == Op::And)))?,
            Op::Build(offsets) => {
                let mut whole = vec![0; types[value.ty].size as usize];
                for (position, &offset) in offsets.iter().enumerate() {
                    whole[offset as usize..].iter_mut().zip(input(position)?).for_each(|(room, byte)| *room = byte);
                }
                whole
            }
            operator => {
                let scalar = |(position, arg): (usize, &Expr)| {
                    Some(Scalar::read(types, arg.ty, &input(position).filter(|_| !types.is_aggregate(arg.ty))?))
                };
                apply(operator, &value.args.iter().enumerate().map(scalar).collect::<Option<Vec<_>>>()?, value.ty)?
                    .bytes()
                    .into()
            }
        };
        bytes.resize(types[value.ty].size as usize, 0);
        Some(bytes)
    }
}
