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

    /// An embed's argument: a constant, `self` or a param, or a field of that, perhaps converted.
    pub fn given(&self, table: &Table, value: &Expr, instance: &Described) -> Option<Vec<u8>> {
        let (types, input) = (&table.manifest.types, || self.given(table, value.args.first()?, instance));
        let mut bytes = match &value.kind {
            Op::Image(image) => self.constant(table, value.ty, image),
            Op::Param(member) => instance.member(self.stage, member.index as usize),
            Op::SelfObject => self.object(instance.object).bytes,
            Op::Field(offset) => input()?.split_off(*offset as usize),
            Op::Convert if types.text_capacity(value.ty).is_some() => input()?,
            Op::Convert if value.ty.is_number() => {
                apply(&Op::Convert, &[Scalar::read(types, value.args[0].ty, &input()?)], value.ty)?.bytes().into()
            }
            _ => return None,
        };
        bytes.resize(types[value.ty].size as usize, 0);
        Some(bytes)
    }
}
